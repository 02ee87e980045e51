import * as kit from "../../kit.js";

/** A message's blocks. Plain text is one, and no call or result. */
export function blocksIn(content: unknown): readonly unknown[] {
  return Array.isArray(content) ? content : [content];
}

/**
 * A stray result's content as blocks of a user's message. The label is one block with the text that follows it, and a
 * block that such a message cannot hold becomes JSON text.
 */
export function quoted(
  label: string,
  content: unknown,
  write: (text: string) => kit.Fields,
  isMedia: (block: kit.Fields) => boolean = () => false,
): kit.Fields[] {
  const blocks = blocksIn(content ?? []);
  const isKept = (block: unknown): block is kit.Fields => kit.isFields(block) && isMedia(block);
  const texts = blocks.flatMap((block) => {
    const { text } = kit.fieldsOf(block);
    return isKept(block) ? [] : [typeof text === "string" ? text : kit.resultText(block)];
  });
  return [write([label, ...texts].join("\n").toWellFormed()), ...blocks.filter(isKept)];
}

/** The replacement for a message that keeps only some blocks, if that is any change. With none, it goes. */
export function keeping(
  message: kit.Fields,
  blocks: readonly unknown[],
  key = "content",
): kit.Fields[] | undefined {
  const own = blocksIn(message[key]);
  if (blocks.length === 0) return [];
  const isSame = blocks.length === own.length && blocks.every((block, at) => Object.is(block, own[at]));
  return isSame ? undefined : [{ ...message, [key]: blocks }];
}
