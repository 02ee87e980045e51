import * as kit from "../../kit.js";

const TEXTS = /content|refusal|reasoning|thinking|text|transcript|data/;
const LABELS = ["id", "type", "name", "role", "format"];
/** These describe a delta. Groq rejects its own `channel` in a message. */
const DELTA_FIELDS = ["channel", "index", "token_id", "logprobs", "obfuscation"];

/**
 * Merges a delta's fields into a message, those that only one server knows too: reasoning and signatures must
 * come back on the next request. Text is joined, lists grow, and anything else is replaced.
 */
export function mergeDelta(target: kit.Fields, delta: kit.Fields, depth = 0): void {
  for (const [key, value] of Object.entries(delta)) {
    if (
      value === null ||
      value === undefined ||
      key === "__proto__" ||
      (depth === 0 && DELTA_FIELDS.includes(key))
    )
      continue;
    const held = Object.hasOwn(target, key) ? target[key] : undefined;
    if (key === "content" && (Array.isArray(value) || Array.isArray(held))) {
      // Mistral sends its thinking as parts, then the answer as plain text.
      if (!Array.isArray(held)) target.content = asParts(held);
      kit.extend(target, key, asParts(value));
    } else if (key === "reasoning_details" && Array.isArray(value)) {
      for (const detail of kit.objectsIn(value)) addDetail(target, detail);
    } else if (Array.isArray(value)) {
      kit.extend(target, key, value);
    } else if (kit.isFields(value) && depth < 8) {
      target[key] = kit.isFields(held) ? held : {};
      mergeDelta(target[key] as kit.Fields, value, depth + 1);
    } else if (typeof value === "string" && !LABELS.includes(key) && (value !== held || TEXTS.test(key))) {
      kit.append(target, key, value);
    } else {
      target[key] = value;
    }
  }
}

/** An entry of `reasoning_details` comes in fragments, and its signature last. Their `index` is unreliable. */
function addDetail(target: kit.Fields, detail: kit.Fields): void {
  const last = kit.fieldsOf((target.reasoning_details as unknown[] | undefined)?.at(-1));
  const key =
    detail.type === "reasoning.text" ? "text" : detail.type === "reasoning.summary" ? "summary" : undefined;
  const isOther = last.type !== detail.type || (last.id && detail.id && last.id !== detail.id);
  if (!key || isOther || (last.signature && (detail[key] || detail.signature))) {
    kit.extend(target, "reasoning_details", [{ ...detail }]);
    return;
  }
  kit.append(last, key, detail[key]);
  for (const [name, value] of Object.entries(detail))
    if (name !== "__proto__" && !last[name] && last[name] !== 0) last[name] = value;
}

/** A message, less what belongs to a delta. */
export function withoutDeltaFields(message: kit.Fields): kit.Fields {
  return Object.fromEntries(Object.entries(message).filter(([key]) => !DELTA_FIELDS.includes(key)));
}

function asParts(content: unknown): unknown[] {
  if (Array.isArray(content)) return content;
  return content ? [{ type: "text", text: content }] : [];
}
