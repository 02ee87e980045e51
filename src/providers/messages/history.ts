import * as kit from "../../kit.js";
import { blocksIn, keeping, quoted, standsBlank } from "../shared/history.js";
import { textOrBlocks } from "../shared/replies.js";
import { isServerResult, withoutPending } from "./blocks.js";
import { isCall, isServerCall, isThought } from "./turn.js";

export function resultOf(answer: kit.Answer): kit.Fields {
  const { id, namespace, ok } = answer;
  return {
    type: "tool_result",
    tool_use_id: id,
    content: textOrBlocks(answer),
    ...(namespace && { toolset_name: namespace }),
    ...(!ok && { is_error: true }),
  };
}

const isModel = ({ role }: kit.Fields): boolean => role === "assistant";
const isResult = (block: unknown): boolean => kit.fieldsOf(block).type === "tool_result";
const isEmptyText = (block: unknown): boolean =>
  !block || (kit.fieldsOf(block).type === "text" && !kit.fieldsOf(block).text);
const IN_USER_MESSAGE = new Set<unknown>(["image", "document", "search_result"]);

/** Whether some content is empty, or holds empty text or a result that may. */
function hasEmptyText(content: unknown, isInResult = false): boolean {
  if (!Array.isArray(content)) return !content;
  const isEmpty = (block: kit.Fields): boolean =>
    isEmptyText(block) || (!isInResult && isResult(block) && hasEmptyText(block.content, true));
  return content.length === 0 || content.some(isEmpty);
}

/** A block that is not empty text, without any inside it. An error must say something. */
function filled(block: unknown): unknown[] {
  if (!isResult(block)) return isEmptyText(block) ? [] : [block];
  const result = block as kit.Fields;
  const inner = blocksIn(result.content);
  if (inner.length > 0 && !inner.some(isEmptyText)) return [block];
  const content = inner.filter((one) => !isEmptyText(one));
  if (content.length === 0 && result.is_error) return [{ ...result, content: kit.resultText(undefined) }];
  return [content.length < inner.length && Array.isArray(result.content) ? { ...result, content } : block];
}

/** A server call may lack its result only while nothing but tool results follows, and a result needs its call. */
function withoutServerHalves(messages: readonly kit.Fields[]): Map<number, kit.Fields[]> {
  const edits = new Map<number, kit.Fields[]>();
  const hasServerBlock = ({ content }: kit.Fields): boolean =>
    Array.isArray(content) &&
    content.some((block) => kit.isFields(block) && (isServerCall(block) || isServerResult(block)));
  if (!messages.some(hasServerBlock)) return edits;
  // Only tool results come between the assistant's messages of a stretch.
  const stretches: number[][] = [[]];
  for (const [index, message] of messages.entries()) {
    if (isModel(message)) stretches.at(-1)?.push(index);
    else if (!blocksIn(message.content).every(isResult)) stretches.push([]);
  }
  for (const stretch of stretches) {
    const blocksAt = (index: number): kit.Fields[] => kit.objectsIn(messages[index]?.content);
    const lastStart = stretch.findLast((index) => !isModel(messages[index - 1] ?? {})) ?? 0;
    // In the last turn a call may still be running, as may the program that made one of that turn's calls.
    const running =
      stretch === stretches.at(-1) ? stretch.filter((index) => index >= lastStart).flatMap(blocksAt) : [];
    const whole = new Set(running.flatMap((block) => [block.id, kit.fieldsOf(block.caller).tool_id]));
    const called = new Set<unknown>();
    const orphans = new Set<unknown>();
    for (const block of stretch.flatMap(blocksAt)) {
      if (isServerCall(block)) called.add(block.id);
      else if (isServerResult(block))
        called.has(block.tool_use_id) ? whole.add(block.tool_use_id) : orphans.add(block);
    }
    for (const index of stretch) {
      const message = messages[index] as kit.Fields;
      if (!hasServerBlock(message)) continue;
      const kept = keeping(
        message,
        withoutPending(blocksAt(index), whole).filter((block) => !orphans.has(block)),
      );
      if (kept) edits.set(index, kept);
    }
  }
  return edits;
}

/** Neighbours of one role are one turn, so it is the last of them that may not end in thinking. */
function withoutLoneThinking(messages: readonly kit.Fields[]): Map<number, kit.Fields[]> {
  const edits = new Map<number, kit.Fields[]>();
  let isFollowed = false;
  for (let index = messages.length - 1; index >= 0; index--) {
    const message = messages[index] as kit.Fields;
    const blocks = blocksIn(message.content);
    if (isModel(message) && !isFollowed) {
      const count = blocks.findLastIndex((block) => !isThought(kit.fieldsOf(block))) + 1;
      const kept = count < blocks.length ? keeping(message, blocks.slice(0, count)) : undefined;
      if (kept) edits.set(index, kept);
      isFollowed = kept?.length !== 0;
    } else isFollowed = isModel(message);
  }
  return edits;
}

/** No message is nested this deeply, unless it holds itself. */
const DEEPEST = 200;

/** Signed thinking must go back as it is, so it is not looked at. */
function hasLoneSurrogate(value: unknown, depth = 0): boolean {
  if (typeof value === "string") return !value.isWellFormed();
  if (typeof value !== "object" || value === null || isThought(value as kit.Fields)) return false;
  if (depth > DEEPEST) throw new RangeError("toolgate: a message holds itself.");
  if (Array.isArray(value)) return value.some((item) => hasLoneSurrogate(item, depth + 1));
  for (const key in value)
    if (!key.isWellFormed() || hasLoneSurrogate((value as kit.Fields)[key], depth + 1)) return true;
  return false;
}

function withWholeCharacters(message: kit.Fields): kit.Fields[] | undefined {
  try {
    if (!hasLoneSurrogate(message.content)) return undefined;
    const blocks = blocksIn(message.content).flatMap((block) =>
      hasLoneSurrogate(block) ? kit.sendable([block]) : [block],
    );
    return [{ ...message, content: Array.isArray(message.content) ? blocks : blocks[0] }];
  } catch {
    // It cannot be written as JSON either, which the SDK will report.
    return undefined;
  }
}

export const HISTORY: kit.HistoryForm = {
  isModel,
  continuesTurn: () => true,
  results: { comeFirst: true },

  partsOf: ({ content }) => blocksIn(content),
  withParts: (content, message) => [{ role: "user", ...message, content }],

  callIn: (block) =>
    isCall(block) ? { id: block.id, name: block.name, body: { arguments: block.input } } : undefined,
  resultIn: (block) =>
    isResult(block) ? { id: block.tool_use_id, isRunning: block.status === "running" } : undefined,

  writeCall: (block, { id, name, arguments: input }) => kit.patched(block, { id, name, input }),
  writeResult: (block, { id }) => ({ ...block, tool_use_id: id }),
  answer: (call, answer) => resultOf({ ...answer, namespace: kit.nonEmpty(call.toolset_name) }),
  quote: ({ content }, ...labels) =>
    quoted(
      labels,
      content,
      (text) => ({ type: "text", text }),
      ({ type }) => IN_USER_MESSAGE.has(type),
    ),

  rules: {
    "empty-content": kit.eachMessage((message, index, messages) =>
      (message.role === "user" || isModel(message)) &&
      (hasEmptyText(message.content) || standsBlank(messages, index))
        ? keeping(message, blocksIn(message.content).flatMap(filled))
        : undefined,
    ),
    "server-half": withoutServerHalves,
    "lone-reasoning": withoutLoneThinking,
    "lone-surrogate": kit.eachMessage(withWholeCharacters),
  },
};
