// Small schemas that cost much to check or to advertise, as anyone's MCP server could send them.
const to = (level) => ({ $ref: `#/$defs/d${level}` });

function ofDefinitions(levels, definition) {
  const entries = Array.from({ length: levels }, (_, level) => [`d${level}`, definition(to(level + 1))]);
  const $defs = { ...Object.fromEntries(entries), [`d${levels}`]: { type: "string" } };
  return { type: "object", properties: { v: to(0) }, $defs };
}

/** Each definition refers twice to the next, so written out it doubles at each level. */
export const doubling = (keyword, levels) =>
  ofDefinitions(levels, (next) => ({ [keyword]: [next, { ...next }] }));

/** Each definition is the next, or an object that holds it. */
export const chained = (levels, isObject) =>
  ofDefinitions(levels, (next) => (isObject ? { type: "object", properties: { v: next } } : next));

/** One object, whose keys each come from a subschema of their own. */
export const merged = (count) => ({
  type: "object",
  allOf: Array.from({ length: count }, (_, at) => ({ properties: { [`k${at}`]: { type: "string" } } })),
});

/** One object with many keys, all required. */
export function wide(count) {
  const required = Array.from({ length: count }, (_, at) => `k${at}`);
  return {
    type: "object",
    properties: Object.fromEntries(required.map((key) => [key, { type: "string" }])),
    required,
  };
}
