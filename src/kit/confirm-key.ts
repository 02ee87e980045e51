// A local server's grammar bars any key that a tool does not advertise, so a model could never send `_confirm`.

import type { Round, ToolCall } from "../base/types.js";
import { CONFIRM_KEY } from "../check/screens/confirmation.js";
import { qualifiedName } from "../gate/names.js";
import { type Fields, fieldsOf, objectsIn } from "./fields.js";

const CONFIRM_SCHEMA = { type: "string", description: "Only for a token that feedback gave you." };

/**
 * A tool's definition as the next request should have it: with `_confirm` among its keys, if the model has been offered a
 * token for that tool and has not answered. Any other definition is given back as the very same object.
 *
 * @param definition It has a `name`, and its JSON Schema under `schemaKey`.
 */
export function advertiseOffer<Definition extends object>(
  definition: Definition,
  schemaKey: string,
  offers: readonly string[] = [],
): Definition {
  const schema = fieldsOf(definition)[schemaKey];
  const isOffered = schema && offers.includes(qualifiedName(definition as ToolCall));
  return isOffered ? { ...definition, [schemaKey]: withConfirmKey(schema) } : definition;
}

/** A tool's JSON Schema with `_confirm` as an optional key. */
export function withConfirmKey(schema: object): Fields {
  const own = fieldsOf(schema);
  const union = ["anyOf", "oneOf"].find((keyword) => Array.isArray(own[keyword]));
  if (union && !own.properties) return { ...own, [union]: objectsIn(own[union]).map(withConfirmKey) };
  const properties = fieldsOf(own.properties);
  const takesAnyKey = Object.keys(properties).length === 0 && !own.$ref && !own.allOf;
  return {
    ...(takesAnyKey && { additionalProperties: true }),
    ...own,
    properties: { ...properties, [CONFIRM_KEY]: properties[CONFIRM_KEY] ?? CONFIRM_SCHEMA },
  };
}

/**
 * Whether a model's tools must stay the same from one request to the next. Claude's thinking may be bound to them, and it
 * has no grammar to get past. A Bedrock ARN does not say which model it stands for.
 */
export function needsFixedTools(...modelNames: unknown[]): boolean {
  return modelNames.some((name) => typeof name === "string" && /claude|^arn:/i.test(name));
}

/** The tools with an offer of a token that is still open after a round. A call that runs has answered its tool's. */
export function offersAfter({ calls }: Round, before: readonly string[]): string[] {
  const open = new Set(before);
  for (const call of calls) if (call.action === "run") open.delete(call.name);
  for (const call of calls) if (call.action !== "run" && call.confirmToken) open.add(call.name);
  return [...open];
}
