// What each provider rejects in a tool's schema. `docs/providers/reference.md` says which of these rest only on reports.
import type * as kit from "../../kit.js";

type StrictRules = NonNullable<kit.Dialect["strict"]>;

/** Lookaround, a word boundary or a backreference. In `C:\\bin` the backslash is itself escaped. */
const NOT_REGULAR = /\(\?<?[=!]|(?<!\\)(?:\\\\)*\\[bBk1-9]/;
/** llama.cpp serves the APIs of OpenAI and of Anthropic, and from 2,000 a count turns its grammar off. */
const LLAMA_CPP: kit.SchemaRules = { mostInGrammar: 1999 };
const CLAUDE_KEYS = /^[\w.-]{1,64}$/;
const STRUCTURE = ["type", "description", "title", "properties", "required", "additionalProperties", "items"];
const VALUES = ["anyOf", "$ref", "enum", "const", "default", "pattern", "format"];
const BOUNDS = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"];
const COMMON_FORMATS = ["email", "hostname", "ipv4", "ipv6", "uuid"];
const TIME_FORMATS = ["date-time", "date", "time", "duration"];

/** What OpenAI, xAI, DeepSeek, Moonshot and llama.cpp all take. */
export const OPENAI: kit.SchemaRules = {
  ...LLAMA_CPP,
  badPatterns: /\\[pP]\{|\(\?<?[=!]/,
  needsItems: true,
  needsTypeInBranches: true,
};

export const OPENAI_STRICT: StrictRules = {
  keywords: [...STRUCTURE, ...VALUES, ...BOUNDS, "minLength", "maxLength", "minItems", "maxItems"],
  formats: [...COMMON_FORMATS, ...TIME_FORMATS],
  requiresEveryKey: true,
  rejectsConstant: (value) => typeof value === "string" && /["\n\r]/.test(value),
  mostInOne: { keys: 5000, levels: 10, enumValues: 1000, characters: 120_000, longEnumCharacters: 15_000 },
};

export const RESERVED_NAMESPACES = [
  ...[
    "api_tool",
    "browser",
    "collaboration",
    "computer",
    "container",
    "file_search",
    "functions",
    "image_gen",
  ],
  ...[
    "multi_tool_use",
    "python",
    "python_user_visible",
    "submodel_delegator",
    "terminal",
    "tool_search",
    "web",
  ],
];

/** What OpenAI and DeepSeek both take. */
export const COMPATIBLE_STRICT: StrictRules = {
  ...OPENAI_STRICT,
  keywords: [...STRUCTURE, ...VALUES, ...BOUNDS],
  formats: COMMON_FORMATS,
  rejectsEmptyObjects: true,
};

export const ANTHROPIC: kit.SchemaRules = { ...LLAMA_CPP, rootKeys: CLAUDE_KEYS };

export const ANTHROPIC_STRICT: StrictRules = {
  keywords: [...STRUCTURE, ...VALUES, "minItems"],
  formats: [...COMMON_FORMATS, ...TIME_FORMATS, "uri"],
  badPatterns: NOT_REGULAR,
  needsItems: true,
  needsTypeInBranches: true,
  mostMinItems: 1,
  rejectsRecursion: true,
  rejectsTypesBesideEnum: true,
  rejectsConstant: (value) => typeof value === "object" && value !== null,
  most: { tools: 20, optionalKeys: 24, unions: 16 },
  // One tool that takes a request's whole share is "too complex".
  mostInOne: { optionalKeys: 23, unions: 15 },
};

export const GEMINI_NAMES = /^[a-z_][\w.:-]{0,127}$/i;

export const GEMINI: kit.SchemaRules = { needsLoopExit: true };

/** Nova may ignore a tool whose root has anything more, `$defs` included. */
export const BEDROCK: kit.SchemaRules = {
  rootKeys: CLAUDE_KEYS,
  rootKeywords: ["type", "properties", "required"],
  inlinesReferences: true,
};

export const BEDROCK_STRICT: StrictRules = {
  ...ANTHROPIC_STRICT,
  rootKeywords: ["type", "properties", "required", "additionalProperties"],
};

/** Ollama drops every other keyword, and says nothing. */
export const OLLAMA: kit.SchemaRules = {
  rootKeywords: ["type", "properties", "required"],
  keywords: ["type", "description", "enum", "items", "anyOf", "properties", "required"],
  inlinesReferences: true,
};
