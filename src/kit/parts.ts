// A result in no provider's form, for a handler that does not know which API it serves.
import { type Content, content } from "../gate/content.js";
import { fieldsOf } from "./fields.js";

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
