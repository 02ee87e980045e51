import * as kit from "../../kit.js";

/** A message's blocks. Plain text is one, and no call or result. */
export function blocksIn(content: unknown): readonly unknown[] {
  return Array.isArray(content) ? content : [content];
}

/**
 * A stray result's content as blocks of a user's message, between its labels. A block that such a message cannot hold
 * becomes JSON text.
 */
export function quoted(
  [opening, closing]: readonly [string, string],
  content: unknown,
  write: (text: string) => kit.Fields,
  isMedia: (block: kit.Fields) => boolean = () => false,
): kit.Fields[] {
  const blocks = blocksIn(content ?? []);
  const isKept = (block: unknown): block is kit.Fields => kit.isFields(block) && isMedia(block);
  const media = blocks.filter(isKept);
  const text = [opening, ...blocks.filter((block) => !isKept(block)).map(textOf)].join("\n").toWellFormed();
  return media.length === 0 ? [write(`${text}\n${closing}`)] : [write(text), ...media, write(closing)];
}

const TEXT_TYPES = new Set<unknown>([undefined, "text", "input_text", "output_text"]);

/** A block's text if that is all that it says. A tool's own data may have a key `text` too. */
function textOf(block: unknown): string {
  const { type, text, cache_control: _, ...others } = kit.fieldsOf(block);
  const isText = typeof text === "string" && TEXT_TYPES.has(type) && Object.keys(others).length === 0;
  return isText ? text : kit.resultText(block);
}

/** The rule for an API whose reasoning is an item of its own: some of it goes unless an item of the model's follows. */
export function loneReasoningRule(
  isModel: (item: kit.Fields) => boolean,
  isReasoning: (item: kit.Fields) => boolean,
  needsNext: (reasoning: kit.Fields) => boolean = () => true,
): kit.HistoryRule {
  return (items) => {
    const edits = new Map<number, kit.Fields[]>();
    let isFollowed = false;
    for (let index = items.length - 1; index >= 0; index--) {
      const item = items[index] as kit.Fields;
      if (!isReasoning(item)) isFollowed = isModel(item);
      else if (!isFollowed && needsNext(item)) edits.set(index, []);
    }
    return edits;
  };
}

/** Whether a block is text of nothing but white space, which is accepted only beside other blocks. */
export function isBlank(block: unknown): boolean {
  const text = kit.isFields(block) ? block.text : block;
  return typeof text === "string" && text.trim() === "";
}

/** Whether a message is white space, with no other words in its turn. Neighbours of one role are one turn. */
export function standsBlank(messages: readonly kit.Fields[], index: number): boolean {
  const { role, content } = messages[index] as kit.Fields;
  const hasWords = (other: kit.Fields | undefined): boolean =>
    other?.role === role && blocksIn(other?.content).some((block) => block && !isBlank(block));
  return blocksIn(content).every(isBlank) && !hasWords(messages[index - 1]) && !hasWords(messages[index + 1]);
}

/** The replacement for a message that keeps only some blocks, if that is any change. With nothing left to say, it goes. */
export function keeping(message: kit.Fields, blocks: readonly unknown[]): kit.Fields[] | undefined {
  const own = blocksIn(message.content);
  if (blocks.every(isBlank)) return [];
  const isSame = blocks.length === own.length && blocks.every((block, at) => Object.is(block, own[at]));
  return isSame ? undefined : [{ ...message, content: blocks }];
}
