import * as kit from "../../kit.js";

export type Label = kit.DefinedTool["label"];
export type ObjectSchema = NonNullable<kit.DefinedTool["schema"]>;

/** A result for a provider that takes text or its own blocks. */
export function textOrBlocks({ blocks, output }: kit.Answer): string | unknown[] {
  return blocks ?? kit.resultText(output);
}

/** The blocks without those at the end that cannot stand last, such as a thought whose call was left out. */
export function withoutTrailing<Block>(blocks: Block[], cannotEnd: (block: Block) => boolean): Block[] {
  return blocks.slice(0, blocks.findLastIndex((block) => !cannotEnd(block)) + 1);
}
