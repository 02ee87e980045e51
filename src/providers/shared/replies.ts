import { type Answer, type DefinedTool, resultText } from "../../kit.js";

export type Label = DefinedTool["label"];
export type ObjectSchema = NonNullable<DefinedTool["schema"]>;

/** A result for a provider that takes text or its own blocks. */
export function textOrBlocks({ blocks, output }: Answer): string | unknown[] {
  return blocks ?? resultText(output);
}

/** The blocks without those at the end that cannot stand last, such as a thought whose call was left out. */
export function withoutTrailing<Block>(blocks: Block[], cannotEnd: (block: Block) => boolean): Block[] {
  return blocks.slice(0, blocks.findLastIndex((block) => !cannotEnd(block)) + 1);
}
