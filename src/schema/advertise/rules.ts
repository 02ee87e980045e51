/** What a provider rejects in a tool's schema, beyond what every one does. Each field is optional. */
export interface SchemaRules {
  /** The only keywords that it keeps at the root. */
  rootKeywords?: readonly string[];
  /** The only keywords that it keeps below the root. Without `const` or `oneOf`, they become `enum` and `anyOf`. */
  keywords?: readonly string[];
  /** The only values of `format` that it takes. */
  formats?: readonly string[];
  /** The patterns that it rejects, by their source. */
  badPatterns?: RegExp;
  /** It makes a grammar of the schema, as llama.cpp does, so patterns must be plain and counts at most this. */
  mostInGrammar?: number;
  /** The keys that it takes at the root. Any other goes into the description. */
  rootKeys?: RegExp;
  /** It cannot follow `$ref`, so each is written out, and a loop is cut. */
  inlinesReferences?: boolean;
  /** A loop of `$ref` must pass an optional key or an array that may be empty. */
  needsLoopExit?: boolean;
  /** An array must have one `items` schema for all its items, so a tuple loses its order. */
  needsItems?: boolean;
  /** `type` may not stand beside `anyOf` or `$ref`. */
  needsTypeInBranches?: boolean;
  /** `""` may not be a choice, so such an `enum` or `const` goes into the description. */
  rejectsEmptyChoice?: boolean;
}

/** How large a schema is, by each measure that some provider limits. */
export interface Size {
  optionalKeys: number;
  unions: number;
  keys: number;
  levels: number;
  enumValues: number;
  /** Of keys and constants. */
  characters: number;
  /** Of the longest enum that has more than 250 values. */
  longEnumCharacters: number;
}

/** What a provider rejects in its strict form, in which every object is closed. */
export interface StrictRules extends SchemaRules {
  /** Every key must be required, so an optional one takes null. */
  requiresEveryKey?: boolean;
  rejectsRecursion?: boolean;
  rejectsEmptyObjects?: boolean;
  mostMinItems?: number;
  /** `enum` may not stand beside a list of types. */
  rejectsTypesBesideEnum?: boolean;
  /** Whether it rejects a value in `enum` or `const`. */
  rejectsConstant?: (value: unknown) => boolean;
  /** Limits on one tool. */
  mostInOne?: Partial<Size>;
  /** Limits on all the strict tools of one request together. */
  most?: { tools: number; optionalKeys: number; unions: number };
}
