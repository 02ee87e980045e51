// A handler's output in no provider's form: as text, or as parts of text and images.
import { type Content, content } from "../gate/run-round.js";
import { type Fields, fieldsOf } from "./fields.js";

/** An image, with its bytes in base64. */
export interface Image {
  mimeType: string;
  data: string;
}

/** How an API writes the parts of a tool's result. */
export interface PartWriters {
  text(text: string): unknown;
  image(image: Image): unknown;
}

/** The type of no provider's block. It is stored with results, so it cannot change. */
const PART = "toolgate/part";

/** A handler's result of text and images, which each adapter's `reply` writes in its own API's form. */
export function portableContent(parts: readonly (string | Image)[]): Content {
  return content(parts.map((part) => ({ type: PART, part })));
}

/** The parts that some blocks are, if `portableContent` made them. */
export function partsIn(blocks: readonly unknown[]): (string | Image)[] | undefined {
  const isPortable = blocks.length > 0 && blocks.every((block) => fieldsOf(block).type === PART);
  return isPortable ? blocks.map((block) => fieldsOf(block).part as string | Image) : undefined;
}

/** An image as a `data:` URL. */
export function dataUrl({ mimeType, data }: Image): string {
  return `data:${mimeType};base64,${data}`;
}

const NO_OUTPUT = "(no output)";
const UNWRITABLE = "(the tool ran, but its output cannot be written as JSON)";

/** A handler's result as text for the model. The handler has already acted, so this never throws. */
export function resultText(output: unknown): string {
  if (output instanceof Written) return output.text;
  return typeof output === "string" ? output : jsonText(output, writable);
}

/** A value that is already written as JSON. It is not a plain string, since some APIs take a result as a value. */
class Written {
  constructor(readonly text: string) {}

  toJSON(): unknown {
    return JSON.parse(this.text);
  }
}

/** What stands for a handler's value from now on, so that a later change to the value does not reach the model. */
export function written(output: object): unknown {
  const text = resultText(output);
  return text === NO_OUTPUT || text === UNWRITABLE ? text : new Written(text);
}

/** The text that a value holds, without its images and other bytes, which take seconds to write as JSON. */
export function textWithoutBytes(value: object): string {
  return jsonText(value, function (this: Fields, key, member) {
    // By now a Buffer has been through its `toJSON`, so only its holder still shows what it is.
    return ArrayBuffer.isView(this[key]) ? undefined : writable(key, member);
  });
}

function jsonText(output: unknown, replacer: (key: string, value: unknown) => unknown): string {
  try {
    return JSON.stringify(output, replacer) ?? NO_OUTPUT;
  } catch {
    return UNWRITABLE;
  }
}

/** JSON has no form for these, and would write each as `{}` or throw. */
function writable(_key: string, value: unknown): unknown {
  if (typeof value === "bigint" || value instanceof RegExp) return String(value);
  if (value instanceof Set) return [...value];
  if (value instanceof Error) return { ...value, name: value.name, message: value.message };
  if (!(value instanceof Map)) return value;
  return [...value.keys()].every((key) => typeof key === "string") ? Object.fromEntries(value) : [...value];
}
