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
      addParts(target.content as unknown[], asParts(value));
    } else if (key === "reasoning_details" && Array.isArray(value)) {
      for (const detail of kit.objectsIn(value)) addDetail(target, detail);
    } else if (key === "thinking_blocks" && Array.isArray(value)) {
      for (const block of kit.objectsIn(value)) addThinking(target, block);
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

/** Mistral streams a part for each token. Neighbours of one type are joined, as in its whole responses. */
function addParts(parts: unknown[], more: readonly unknown[]): void {
  for (const part of more) {
    const [last, next] = [kit.fieldsOf(parts.at(-1)), kit.fieldsOf(part)];
    const continues = last.type === next.type;
    if (continues && isPlainText(last) && isPlainText(next)) kit.append(last, "text", next.text);
    else if (!Array.isArray(next.thinking)) parts.push(kit.isFields(part) ? { ...part } : part);
    else {
      const thinking = continues && Array.isArray(last.thinking) && !last.signature ? last.thinking : [];
      if (thinking === last.thinking) parts.pop();
      parts.push({ ...(thinking === last.thinking && last), ...next, thinking });
      addParts(thinking, next.thinking);
    }
  }
}

function isPlainText(part: kit.Fields): boolean {
  return part.type === "text" && Object.keys(part).length === 2;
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

/** LiteLLM streams a block in fragments, and its signature last. One version repeats the whole text beside that. */
function addThinking(target: kit.Fields, { thinking, ...block }: kit.Fields): void {
  const last = kit.fieldsOf((target.thinking_blocks as unknown[] | undefined)?.at(-1));
  if (block.type !== "thinking" || last.type !== "thinking" || (last.signature && thinking)) {
    kit.extend(target, "thinking_blocks", [thinking === undefined ? block : { ...block, thinking }]);
    return;
  }
  if (!block.signature || thinking !== last.thinking) kit.append(last, "thinking", thinking);
  last.signature = block.signature || last.signature;
}

/** A message, less what belongs to a delta. */
export function withoutDeltaFields(message: kit.Fields): kit.Fields {
  return Object.fromEntries(Object.entries(message).filter(([key]) => !DELTA_FIELDS.includes(key)));
}

function asParts(content: unknown): unknown[] {
  if (Array.isArray(content)) return content;
  return content ? [{ type: "text", text: content }] : [];
}
