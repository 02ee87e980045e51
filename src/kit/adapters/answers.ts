import type { Result, Round, ToolCall, Turn, Verdict } from "../../base/types.js";
import { distinctCalls } from "../../gate/repeats.js";
import { sameJson } from "../../json/value.js";
import { fieldsOf, nonEmpty, wrongShape } from "../fields.js";
import { mendedIds } from "../ids.js";
import { type Image, partsIn } from "../output.js";
import { isJson, storedArguments, storedCount, storedName, storedText, wellFormed } from "../stored-calls.js";
import type { Dialect } from "./definitions.js";

/** A call as it should stand in the history, with its result. What needs no patch is as the model sent it. */
export interface Answer {
  /** Its place among the turn's calls. A call that only repeats an earlier one has no answer. */
  place: number;
  id: string | undefined;
  name: string;
  namespace: string | undefined;
  arguments: unknown;
  ok: boolean;
  output: unknown;
  /** The provider's own blocks, if the handler gave `content(blocks)`. */
  blocks: unknown[] | undefined;
  /** The images that the API cannot take inside a result. `output` says where each stood. */
  images?: Image[];
}

/** Options of an adapter's `reply`. */
export interface ReplyOptions {
  /** The server holds this turn as the model sent it. So every call is answered, under its own id and name. */
  serverHeld?: boolean | undefined;
}

/**
 * Pairs the calls of a turn with their results, by position. The calls past the last answer must be left out of
 * the history: all of a cancelled turn's, and all but one of too many calls.
 */
export function answersOf(
  dialect: Dialect,
  turn: Turn & { responseId?: string | undefined },
  round: Round,
  results: readonly Result[],
  { serverHeld }: ReplyOptions = {},
): Answer[] {
  const places = turn?.cancelled ? [] : turn?.calls && distinctCalls(turn.calls).map(({ first }) => first);
  const count = places?.length;
  if (count === undefined || round?.calls?.length !== count || results?.length !== count) {
    wrongShape(
      `${dialect.adapter}.reply`,
      "a turn from read, its round, and one result for each of its calls",
    );
  }
  const calls = places
    .slice(0, serverHeld ? count : storedCount(round))
    .map((place) => turn.calls[place] as ToolCall);
  const ids = mendedIds(calls, dialect, `${turn.responseId}${round.failedRounds}`);
  return calls.map((call, index) => {
    const verdict = round.calls[index] as Verdict;
    const result = results[index] as Result;
    return {
      place: places[index] as number,
      id: ids[index],
      ...storedName(call, verdict, dialect),
      ...(serverHeld && { id: call.id ?? ids[index], name: call.name, namespace: call.namespace }),
      arguments: argumentsFor(dialect, call.arguments, verdict),
      ok: result.ok,
      ...outputOf(result, dialect),
    };
  });
}

function argumentsFor({ takesText, needsNoId }: Dialect, sent: unknown, verdict: Verdict): unknown {
  if (takesText && isFreeText(sent, verdict)) return sent;
  const stored = wellFormed(storedArguments(verdict));
  if (takesText) return storedText(sent, verdict, stored);
  return sameJson(stored, needsNoId && sent === undefined ? {} : sent) ? sent : stored;
}

/** A server may send a free-text call in a function's form. Only such a call is good, unrepaired, without being JSON. */
function isFreeText(sent: unknown, verdict: Verdict): boolean {
  if (typeof sent !== "string" || verdict.action === "refuse") return false;
  if (verdict.action === "run") return verdict.args === sent;
  return verdict.repairs.every(({ kind }) => kind === "tool-name") && sent.trim() !== "" && !isJson(sent);
}

function outputOf(
  { output, isContent }: Result,
  { parts: write }: Dialect,
): Pick<Answer, "output" | "blocks" | "images"> {
  const { blocks } = isContent ? fieldsOf(output) : {};
  if (!Array.isArray(blocks)) return { output, blocks: undefined };
  // OpenAI rejects an empty list.
  if (blocks.length === 0) return { output: undefined, blocks: undefined };
  const parts = partsIn(blocks)?.map(readablePart);
  if (!parts)
    return isWritable(blocks) ? { output, blocks: [...blocks] } : { output: blocks, blocks: undefined };
  if (write)
    return {
      output,
      blocks: parts.map((part) => (typeof part === "string" ? write.text(part) : write.image(part))),
    };
  return {
    output: parts.map((part) => (typeof part === "string" ? part : "[image]")).join("\n"),
    blocks: undefined,
    images: parts.filter((part) => typeof part !== "string"),
  };
}

// The handler has already acted, so nothing in its output may make a reply throw.

/** Every API takes an image in plain base64, and not all take base64url or a text without its padding. */
function readablePart(part: string | Image): string | Image {
  if (typeof part === "string") return part;
  const digits = `${part?.data}`.replace(/[\s=]/g, "").replaceAll("-", "+").replaceAll("_", "/");
  const isBase64 = typeof part?.data === "string" && !/[^a-z\d+/]/i.test(digits) && digits.length % 4 !== 1;
  if (!isBase64 || !nonEmpty(part.mimeType)) return "[an image that could not be read]";
  return { ...part, data: digits.padEnd(Math.ceil(digits.length / 4) * 4, "=") };
}

/** Blocks may hold themselves, or have a getter that throws. */
function isWritable(blocks: unknown[]): boolean {
  try {
    wellFormed(blocks);
    return true;
  } catch {
    return false;
  }
}

/** Patches each call among a message's blocks, and keeps the rest. A call without an answer goes, unless the server holds it. */
export function withAnswers<Block>(
  blocks: readonly Block[],
  isCall: (block: Block) => boolean,
  answers: readonly Answer[],
  patch: (block: Block, answer: Answer) => Block,
  { serverHeld }: ReplyOptions = {},
): Block[] {
  const byPlace = new Map(answers.map((answer) => [answer.place, answer]));
  let next = 0;
  return blocks.flatMap((block) => {
    if (!isCall(block)) return [block];
    const answer = byPlace.get(next++);
    if (answer) return [patch(block, answer)];
    return serverHeld ? [block] : [];
  });
}

/** What to send as a user message when a round failed with no call to answer. */
export function feedbackOf(round: Round): string[] {
  return round.action === "retry" && round.feedback ? [round.feedback] : [];
}

/** The last step of a `reply`: its messages with no lone surrogate, at which some providers reject a request. */
export function sendable<Message>(messages: readonly unknown[]): Message[] {
  return wellFormed(messages, isSignedReasoning) as Message[];
}

/** A signature holds only for the very text that was signed. */
function isSignedReasoning(block: object): boolean {
  const { type, signature, reasoningText } = fieldsOf(block);
  const isReasoning = type === "thinking" || type === "reasoning.text";
  return Boolean(isReasoning ? signature : fieldsOf(reasoningText).signature);
}
