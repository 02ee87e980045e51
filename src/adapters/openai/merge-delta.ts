import { isObject, type JsonObject } from "../../json.js";
import { append, extend } from "../common/stream.js";

const TEXTS = /content|refusal|reasoning|thinking|text|transcript|data/;
const LABELS = ["id", "type", "name", "channel", "format"];

/**
 * Merges a delta's fields into a message, those that only one server knows too: reasoning and signatures must
 * come back on the next request. Text is joined, lists grow, and anything else is replaced.
 */
export function mergeDelta(target: JsonObject, delta: JsonObject, depth = 0): void {
  for (const [key, value] of Object.entries(delta)) {
    if (value === null || value === undefined || key === "__proto__") continue;
    const held = Object.hasOwn(target, key) ? target[key] : undefined;
    if (key === "content" && (Array.isArray(value) || Array.isArray(held))) {
      // Mistral sends its thinking as parts, then the answer as plain text.
      if (!Array.isArray(held)) target.content = asParts(held);
      extend(target, key, asParts(value));
    } else if (Array.isArray(value)) {
      extend(target, key, value);
    } else if (isObject(value) && depth < 8) {
      target[key] = isObject(held) ? held : {};
      mergeDelta(target[key] as JsonObject, value, depth + 1);
    } else if (typeof value === "string" && !LABELS.includes(key) && (value !== held || TEXTS.test(key))) {
      append(target, key, value);
    } else {
      target[key] = value;
    }
  }
}

function asParts(content: unknown): unknown[] {
  if (Array.isArray(content)) return content;
  return content ? [{ type: "text", text: content }] : [];
}
