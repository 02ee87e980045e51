import {
  AIMessage,
  type AIMessageFields,
  type BaseMessage,
  HumanMessage,
  ToolMessage,
} from "@langchain/core/messages";
import { fields } from "../../adapters/common/wire.js";
import type { Round } from "../../verdict.js";
import type { Ruling } from "../common/referee.js";
import type { Body } from "./rewrite.js";

// A call that must not run is "held": it leaves its message until the approval hooks are past, whatever their
// order, and comes back together with its result. So no checkpoint holds it as a call that waits to be run.

/** Kept in `response_metadata`, which is stored with the conversation. Only add to it. */
interface Note {
  failedRounds: number;
  held?: {
    body: Body;
    results: { tool_call_id: string; name: string; content: string }[];
    feedback?: string | undefined;
    notice?: string | undefined;
  };
}

function noteOn(message: BaseMessage | undefined): Partial<Note> {
  return fields(fields(message?.response_metadata).toolgate);
}

/** The message with another body. LangChain replaces a message by its id. */
export function withBody({ id, name, usage_metadata }: AIMessage, body: Body, note?: Note): AIMessage {
  const response_metadata = { ...body.response_metadata, ...(note && { toolgate: note }) };
  return new AIMessage({ id, name, usage_metadata, ...body, response_metadata } as AIMessageFields);
}

export function holding(body: Body, round: Round, rulings: readonly Ruling[]): Note {
  const results = rulings.flatMap(({ verdict, id, name }) =>
    verdict.action === "run" ? [] : { tool_call_id: id, name, content: verdict.feedback },
  );
  const { feedback, notice } = round as { feedback?: string; notice?: string };
  return { failedRounds: round.failedRounds, held: { body, results, feedback, notice } };
}

/** The count of the model's last turn, unless a person has spoken since. */
export function failedRoundsIn(messages: readonly BaseMessage[]): number {
  const { failedRounds = 0 } = noteOn(messages.findLast(({ type }) => type === "ai" || type === "human"));
  return Number.isInteger(failedRounds) ? Math.max(0, failedRounds) : 0;
}

/** The last turn with its held calls back, and what follows it. Nothing if it holds none. */
export function released(
  last: AIMessage | undefined,
): { messages: BaseMessage[]; hasStopped: boolean } | undefined {
  const { held, failedRounds = 0 } = noteOn(last);
  if (!last || !held) return undefined;
  const { body, results, feedback, notice } = held;
  // A person may have edited a call that was not held.
  const tool_calls = body.tool_calls.map((call) => last.tool_calls?.find(({ id }) => id === call.id) ?? call);
  const messages: BaseMessage[] = [
    withBody(last, { ...body, tool_calls } as Body, { failedRounds }),
    ...results.map((result) => new ToolMessage({ ...result, status: "error" })),
  ];
  if (feedback)
    messages.push(new HumanMessage({ content: feedback, response_metadata: { toolgate: { failedRounds } } }));
  if (notice) messages.push(new AIMessage(notice));
  return { messages, hasStopped: notice !== undefined };
}
