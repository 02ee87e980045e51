import * as kit from "../../kit.js";
import { blocksIn, keeping, quoted, standsBlank } from "../shared/history.js";
import { withBytes } from "./bytes.js";
import { isCall } from "./turn.js";

export function patch(
  block: kit.Fields,
  { id, name, arguments: input }: Pick<kit.Answer, "id" | "name" | "arguments">,
): kit.Fields {
  return kit.patched(block, {
    toolUse: kit.patched(kit.fieldsOf(block.toolUse), { toolUseId: id, name, input }),
  });
}

/** A failure is said only in words, since some of Bedrock's models reject the field `status`. */
export function resultOf({ id, output, blocks }: kit.Answer): kit.Fields {
  const text = blocks ? "" : kit.resultText(output);
  // Bedrock rejects blank text and an empty list.
  const content = blocks?.length ? blocks : [{ text: text.trim() === "" ? kit.resultText(undefined) : text }];
  return { toolResult: { toolUseId: id, content } };
}

/** Claude rejects a message of nothing else. It may stand last, which is where DeepSeek puts it. */
export const isReasoning = (block: unknown): boolean => "reasoningContent" in kit.fieldsOf(block);

const isEmptyText = (block: unknown): boolean => !block || kit.fieldsOf(block).text === "";
const idIn = (block: unknown, key: string): unknown => kit.fieldsOf(kit.fieldsOf(block)[key]).toolUseId;

/** Whether some content is empty, or holds empty text or a result that may. */
function hasEmptyText(content: unknown, isInResult = false): boolean {
  const isEmpty = (block: kit.Fields): boolean =>
    isEmptyText(block) ||
    (!isInResult && kit.isFields(block.toolResult) && hasEmptyText(block.toolResult.content, true));
  return !Array.isArray(content) || content.length === 0 || content.some(isEmpty);
}

/** A block that is not empty text, without any inside it. An error must say something. */
function filled(block: unknown): unknown[] {
  const { toolResult } = kit.fieldsOf(block);
  if (!kit.isFields(toolResult)) return isEmptyText(block) ? [] : [block];
  const inner = blocksIn(toolResult.content ?? []);
  if (inner.length > 0 ? !inner.some(isEmptyText) : toolResult.status !== "error") return [block];
  const kept = inner.filter((one) => !isEmptyText(one));
  const content = kept.length > 0 ? kept : [{ text: kit.resultText(undefined) }];
  return [{ ...(block as kit.Fields), toolResult: { ...toolResult, content } }];
}

/** An assistant's blocks without half of a call that Bedrock runs itself, whose result is in the same message. */
export function withoutServerHalves<Block>(blocks: readonly Block[]): readonly Block[] {
  const isServers = (block: unknown): boolean =>
    kit.isFields(block) && Boolean(block.toolResult ?? (block.toolUse && !isCall(block)));
  if (!blocks.some(isServers)) return blocks;
  const [calls, results] = ["toolUse", "toolResult"].map(
    (key) => new Set(blocks.map((block) => idIn(block, key))),
  );
  const isWhole = (id: unknown): boolean => id !== undefined && Boolean(calls?.has(id) && results?.has(id));
  return blocks.filter(
    (block) => !isServers(block) || isWhole(idIn(block, "toolUse") ?? idIn(block, "toolResult")),
  );
}

export const HISTORY: kit.HistoryForm = {
  isModel: ({ role }) => role === "assistant",
  results: { comeFirst: true, areTogether: true },
  names: /^[\w-]{1,64}$/,

  partsOf: ({ content }) => blocksIn(content),
  withParts: (content, message) => [{ role: "user", ...message, content }],

  callIn(block, message, at) {
    const { toolUseId: id, name, input } = kit.fieldsOf(block.toolUse);
    // Not every call that Bedrock ran itself is marked as one, but its result comes next.
    const isAnswered = id !== undefined && idIn(blocksIn(message.content)[at + 1], "toolResult") === id;
    return isCall(block) && !isAnswered ? { id, name, body: { arguments: input } } : undefined;
  },
  resultIn: (block) => (kit.isFields(block.toolResult) ? { id: block.toolResult.toolUseId } : undefined),

  writeCall: patch,
  writeResult: (block, { id }) => ({
    ...block,
    toolResult: { ...kit.fieldsOf(block.toolResult), toolUseId: id },
  }),
  answer: (_, answer) => resultOf(answer),
  quote: ({ toolResult }, ...labels) =>
    quoted(
      labels,
      kit.fieldsOf(toolResult).content,
      (text) => ({ text }),
      (block) => Boolean(block.image ?? block.document ?? block.video),
    ),

  rules: {
    "stored-bytes": kit.eachMessage((message) => {
      const mended = withBytes(message);
      return mended === message ? undefined : [mended];
    }),
    "server-half": kit.eachMessage((message) => {
      const blocks = blocksIn(message.content);
      const kept = message.role === "assistant" ? withoutServerHalves(blocks) : blocks;
      return kept === blocks ? undefined : keeping(message, kept);
    }),
    "empty-content": kit.eachMessage((message, index, messages) =>
      message.role && (hasEmptyText(message.content) || standsBlank(messages, index))
        ? keeping(message, blocksIn(message.content).flatMap(filled))
        : undefined,
    ),
    "lone-reasoning": kit.eachMessage(({ role, content }) =>
      role === "assistant" && blocksIn(content).every(isReasoning) ? [] : undefined,
    ),
  },
};
