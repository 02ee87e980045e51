import { isContent } from "../../content.js";
import { sameJson } from "../../json.js";
import { outputText } from "../../output.js";
import type { Result, Round, ToolCall, Turn, Verdict } from "../../verdict.js";
import { mendedIds } from "./ids.js";
import { strictObject, wrongShape } from "./wire.js";

/** How a provider writes calls. */
export interface Dialect {
  adapter: string;
  /** Arguments are JSON text, not an object. */
  takesText?: true;
  /** A call needs no id, and absent arguments are fine. */
  isLoose?: true;
  /** The names that it accepts, if more than letters, digits, `_` and `-`. */
  names?: RegExp;
}

/** A call as it should stand in the history, with its outcome. What needs no patch is as the model sent it. */
export interface Answer {
  id: string | undefined;
  name: string;
  namespace: string | undefined;
  arguments: unknown;
  ok: boolean;
  output: unknown;
}

/** Pairs the calls of a turn with their results, by position. */
export function answersOf(
  dialect: Dialect,
  turn: Turn & { responseId?: string | undefined },
  round: Round,
  results: readonly Result[],
): Answer[] {
  const count = turn?.calls?.length;
  if (count === undefined || round?.calls?.length !== count || results?.length !== count) {
    wrongShape(
      `${dialect.adapter}.reply`,
      "a turn from read, its round, and one result for each of its calls",
    );
  }
  const ids = mendedIds(turn.calls, !dialect.isLoose, `${turn.responseId}${round.failedRounds}`);
  return turn.calls.map((call, index) => {
    const verdict = round.calls[index] as Verdict;
    const { ok, output } = results[index] as Result;
    const stored = storedArguments(call.arguments, verdict, dialect);
    return { id: ids[index], ...storedName(call, verdict, dialect.names), arguments: stored, ok, output };
  });
}

/** Broken arguments left in a conversation make servers reject every later request. */
export function storedArguments(sent: unknown, verdict: Verdict, dialect: Omit<Dialect, "adapter">): unknown {
  const { replay } = verdict;
  const isWorthReading = verdict.action !== "refuse" || verdict.error.category !== "too-large";
  if (!dialect.takesText) {
    return sameJson(replay, dialect.isLoose && sent === undefined ? {} : sent) ? sent : replay;
  }
  const isIntact = typeof sent === "string" && isWorthReading && sameJson(replay, strictObject(sent));
  return isIntact ? sent : JSON.stringify(replay);
}

const PLAIN_NAME = /^[\w-]{1,64}$/;
const BEFORE_THE_NAME_IS_KNOWN = ["unknown-tool", "truncated", "interrupted", "too-large"];

/** A made-up name such as `multi_tool_use.parallel` makes the provider reject its own turn. */
export function storedName(
  { name, namespace }: ToolCall,
  verdict: Verdict,
  names: RegExp = PLAIN_NAME,
): Pick<Answer, "name" | "namespace"> {
  if (verdict.repairs.some(({ kind }) => kind === "tool-name")) {
    const dot = namespace === undefined ? -1 : verdict.name.indexOf(".");
    return {
      name: verdict.name.slice(dot + 1),
      namespace: dot === -1 ? undefined : verdict.name.slice(0, dot),
    };
  }
  if (verdict.action !== "refuse" || !BEFORE_THE_NAME_IS_KNOWN.includes(verdict.error.category)) {
    return { name, namespace };
  }
  const mend = (sent: string): string =>
    names.test(sent)
      ? sent
      : sent
          .replace(/^(?![a-z_])/i, "_")
          .slice(0, 64)
          .replace(/[^\w-]/g, "_");
  return { name: mend(name), namespace: namespace && mend(namespace) };
}

/** Replaces each call among a message's blocks, given in the order of `turn.calls`, and keeps the rest. */
export function withAnswers<Block>(
  blocks: readonly Block[],
  isCall: (block: Block) => boolean,
  answers: readonly Answer[],
  patch: (block: Block, answer: Answer) => Block,
): Block[] {
  let next = 0;
  return blocks.map((block) => (isCall(block) ? patch(block, answers[next++] as Answer) : block));
}

/** A result for a provider that takes text or its own blocks. */
export function textOrBlocks(output: unknown): string | unknown[] {
  return isContent(output) ? [...output.blocks] : outputText(output);
}

/** What to tell the model when it sent a malformed call that cannot be answered. */
export function feedbackOf(round: Round): string[] {
  return round.action === "retry" && round.feedback ? [round.feedback] : [];
}
