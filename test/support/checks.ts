import { createGate, narrowRepairs } from "toolgate";
import { jsonTools } from "./fixtures.js";

export const narrow = createGate(jsonTools, { repairs: narrowRepairs });
export const extended = createGate(jsonTools);

/** A verdict in short: the arguments of a call that runs, or the category of one that is refused. */
export const outcome = (verdict) => (verdict.action === "run" ? verdict.args : verdict.error.category);

/** The outcome of one call to a tool with this schema. */
export async function checkAgainst(schema, input, options?) {
  return outcome(await createGate({ tool: schema }, options).check({ name: "tool", arguments: input }));
}

export const object = (properties, more = {}) => ({ type: "object", properties, ...more });
export const array = (items, more = {}) => ({ type: "array", items, ...more });
export const string = { type: "string" };
export const integer = { type: "integer" };

export function deepFreeze(value) {
  if (typeof value !== "object" || value === null || ArrayBuffer.isView(value) || Object.isFrozen(value))
    return value;
  Object.values(Object.freeze(value)).forEach(deepFreeze);
  return value;
}
