import * as kit from "../../kit.js";

const HOLDS_BYTES = ["bytes", "redactedContent"];
/** These hold a model's or a handler's own JSON, whose keys mean nothing to Bedrock. */
const HOLDS_JSON = ["input", "json"];

export function joinedBytes(pieces: Uint8Array[]): Uint8Array {
  const whole = new Uint8Array(pieces.reduce((length, piece) => length + piece.length, 0));
  let at = 0;
  for (const piece of pieces) {
    whole.set(piece, at);
    at += piece.length;
  }
  return whole;
}

/** Blocks whose bytes are bytes again. Storing them as JSON makes `{ "0": 255 }`, or `{ data: [255] }` of a Buffer. */
export function withBytes<Value>(value: Value): Value {
  if (Array.isArray(value)) return value.map(withBytes) as Value;
  if (!kit.isFields(value) || ArrayBuffer.isView(value)) return value;
  const entries = Object.entries(value).map(([key, held]) => {
    if (!HOLDS_BYTES.includes(key) || !kit.isFields(held) || ArrayBuffer.isView(held))
      return [key, HOLDS_JSON.includes(key) ? held : withBytes(held)];
    return [key, Uint8Array.from((Array.isArray(held.data) ? held.data : Object.values(held)) as number[])];
  });
  return Object.fromEntries(entries);
}
