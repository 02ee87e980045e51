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

/** The replacement for a message that keeps only some blocks, if that is any change. With none, it goes. */
export function keeping(message: kit.Fields, blocks: readonly unknown[]): kit.Fields[] | undefined {
  const own = blocksIn(message.content);
  if (blocks.length === 0) return [];
  const isSame = blocks.length === own.length && blocks.every((block, at) => Object.is(block, own[at]));
  return isSame ? undefined : [{ ...message, content: blocks }];
}
