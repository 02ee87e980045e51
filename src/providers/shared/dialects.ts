// What each provider rejects in a tool's schema. `docs/providers.md` says which of these rest only on reports.
import type * as kit from "../../kit.js";

type StrictRules = NonNullable<kit.Dialect["strict"]>;

const LOOKAROUND = /\(\?<?[=!]/;
const STRUCTURE = ["type", "description", "title", "properties", "required", "additionalProperties", "items"];
const VALUES = ["anyOf", "$ref", "enum", "const", "default", "pattern", "format"];
const BOUNDS = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"];
const COMMON_FORMATS = ["email", "hostname", "ipv4", "ipv6", "uuid"];
const TIME_FORMATS = ["date-time", "date", "time", "duration"];

/** What OpenAI, xAI, DeepSeek and Moonshot all take. */
export const OPENAI: kit.SchemaRules = {
  badPatterns: /\\[pP]\{|\(\?<?[=!]/,
  needsItems: true,
  needsTypeInBranches: true,
};

export const OPENAI_STRICT: StrictRules = {
  keywords: [...STRUCTURE, ...VALUES, ...BOUNDS, "minLength", "maxLength", "minItems", "maxItems"],
  formats: [...COMMON_FORMATS, ...TIME_FORMATS],
  requiresEveryKey: true,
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
  keywords: [...STRUCTURE, ...VALUES, ...BOUNDS],
  formats: COMMON_FORMATS,
  requiresEveryKey: true,
  rejectsEmptyObjects: true,
};

export const ANTHROPIC_STRICT: StrictRules = {
  keywords: [...STRUCTURE, ...VALUES, "minItems"],
  formats: [...COMMON_FORMATS, ...TIME_FORMATS, "uri"],
  badPatterns: LOOKAROUND,
  needsItems: true,
  needsTypeInBranches: true,
  mostMinItems: 1,
  rejectsRecursion: true,
  most: { tools: 20, optionalKeys: 24, unions: 16 },
};

export const GEMINI_NAMES = /^[a-z_][\w.:-]{0,127}$/i;

export const GEMINI: kit.SchemaRules = { needsLoopExit: true };

/** Nova may ignore a tool whose root has anything more, `$defs` included. */
export const BEDROCK: kit.SchemaRules = {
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
