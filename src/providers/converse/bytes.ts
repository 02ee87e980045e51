import * as kit from "../../kit.js";

const HOLDS_BYTES = ["bytes", "redactedContent"];
/** These hold a model's or a handler's own JSON, whose keys mean nothing to Bedrock. */
const HOLDS_JSON = ["input", "json"];
/** No block has its bytes deeper than this, and a message may hold itself. */
const DEEPEST = 12;

export function joinedBytes(pieces: Uint8Array[]): Uint8Array {
  const whole = new Uint8Array(pieces.reduce((length, piece) => length + piece.length, 0));
  let at = 0;
  for (const piece of pieces) {
    whole.set(piece, at);
    at += piece.length;
  }
  return whole;
}

export function decodedBytes(base64: string): Uint8Array {
  const text = atob(base64);
  return new Uint8Array(text.length).map((_, at) => text.charCodeAt(at));
}

/** A history is mended before each request, and an image has millions of keys. */
const restored = new WeakMap<kit.Fields, Uint8Array>();

/** Storing bytes as JSON makes `{ "0": 255 }`, or `{ data: [255] }` of a Buffer. */
function bytesOf(stored: kit.Fields): Uint8Array {
  const bytes =
    restored.get(stored) ??
    new Uint8Array((Array.isArray(stored.data) ? stored.data : Object.values(stored)) as number[]);
  restored.set(stored, bytes);
  return bytes;
}

/** Blocks whose bytes are bytes again. Only what changes is copied. */
export function withBytes<Value>(value: Value, depth = 0): Value {
  if (depth > DEEPEST) return value;
  if (Array.isArray(value)) {
    let items: unknown[] = value;
    for (let at = 0; at < value.length; at++) {
      const own: unknown = withBytes(value[at], depth + 1);
      if (Object.is(own, value[at])) continue;
      if (items === value) items = [...value];
      items[at] = own;
    }
    return items as Value;
  }
  if (!kit.isFields(value) || ArrayBuffer.isView(value)) return value;
  let mended: kit.Fields = value;
  for (const key in value) {
    const held = value[key];
    if (typeof held !== "object" || ArrayBuffer.isView(held) || HOLDS_JSON.includes(key)) continue;
    const own = HOLDS_BYTES.includes(key) && kit.isFields(held) ? bytesOf(held) : withBytes(held, depth + 1);
    if (own !== held) mended = { ...mended, [key]: own };
  }
  return mended as Value;
}
