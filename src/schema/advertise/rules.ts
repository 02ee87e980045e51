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
  /** It cannot follow `$ref`, so each is written out, and a loop is cut. */
  inlinesReferences?: boolean;
  /** A loop of `$ref` must pass an optional key or an array that may be empty. */
  needsLoopExit?: boolean;
  /** An array must have one `items` schema for all its items, so a tuple loses its order. */
  needsItems?: boolean;
  /** `type` may not stand beside `anyOf` or `$ref`. */
  needsTypeInBranches?: boolean;
}

/** The same for a provider's strict form, in which every object is closed. */
export interface StrictRules extends SchemaRules {
  /** Every key must be required, so an optional one takes null. */
  requiresEveryKey?: boolean;
  rejectsRecursion?: boolean;
  rejectsEmptyObjects?: boolean;
  mostMinItems?: number;
  /** Limits on all the strict tools of one request together. */
  most?: { tools: number; optionalKeys: number; unions: number };
}
