import * as kit from "../../kit.js";

import {
  allCallsIn,
  asFirstAnswer,
  type CheckedCalls,
  callsIn,
  choiceWithCalls,
  hasUsualShape,
  mayHoldCall,
  partsOf,
} from "./calls.js";
import { asChunk, ownHeader } from "./chunks.js";

import { errorResponse, NOT_CHECKED, reportedBody } from "./errors.js";
import { END, ownEvent } from "./events.js";
import type { Exchange } from "./exchange.js";
import { editedJson } from "./json-edit.js";
import { signedReasoningOf, withReasoning } from "./reasoning.js";
import { type Answer, EVENT_STREAM, ownResponse } from "./response.js";
import { relayed } from "./stream.js";
import { withUsage } from "./usage.js";

/** Asks until a round is good or stops, or until the server begins a stream. */
export async function gatedResponse(exchange: Exchange): Promise<Response> {
  let reasoning: kit.Fields | undefined;
  for (;;) {
    const answer = await exchange.send();
    const { response, text, json = {} } = answer;
    if (text === undefined) return relayed(exchange, response);
    if (!hasTurn(answer)) return response.ok && mayHoldCall(text) ? withoutItsCalls(json) : response;

    const turn = exchange.read(json);
    const message = kit.fieldsOf(turn.message);
    const callIds = new Set(turn.calls.map(({ id }) => id));
    const decision = await exchange.decide(turn, kit.chatUsageIn(json));
    exchange.request.signal?.throwIfAborted();
    if (decision.action === "retry") {
      reasoning ??= signedReasoningOf(message, callIds);
      continue;
    }
    if (decision.action === "stop") return stopped(exchange, answer, decision.notice);
    const { calls } = decision;
    if (!response.ok || (!exchange.isRetry && calls.isAsSent && hasNoOtherCall(json, message)))
      return response;
    const choice = choiceWith(json, reasoning ? withReasoning(message, reasoning, callIds) : message, calls);
    return rewritten(exchange, answer, { ...json, choices: [choice] });
  }
}

/** Whether an answer is a completion, or the error with which a server says that it could not parse a call. */
export function hasTurn({ response, json }: Answer): boolean {
  if (kit.parseErrorReason(json)) return true;
  const [first] = kit.objectsIn(json?.choices);
  return (
    response.ok &&
    json !== undefined &&
    hasUsualShape(json) &&
    !kit.reportedError(json) &&
    kit.isFields(first?.message)
  );
}

/** What the client gets for a body that may hold a call, but is no completion or reports its own failure. */
function withoutItsCalls(json: kit.Fields): Response {
  return kit.reportedError(json)
    ? Response.json(reportedBody(json), { status: 502 })
    : errorResponse(502, NOT_CHECKED);
}

/** Only the first answer's calls have been checked. Some servers repeat one of them in the older field. */
function hasNoOtherCall(completion: kit.Fields, message: kit.Fields): boolean {
  const textOf = (call: kit.Fields): string => JSON.stringify(partsOf(call));
  const calls = callsIn(message);
  const listed = kit.objectsIn(message.tool_calls).length || calls.length;
  const repeatsOne = (call: kit.Fields): boolean => calls.slice(0, listed).map(textOf).includes(textOf(call));
  return allCallsIn(completion).length === calls.length && calls.slice(listed).every(repeatsOne);
}

/** The one choice that the client may see. Some gateways give an answer's text and its calls a choice each. */
function choiceWith(
  completion: kit.Fields,
  message: kit.Fields,
  { tool_calls, function_call }: CheckedCalls,
): kit.Fields {
  const choices = kit.objectsIn(asFirstAnswer(completion, choiceWithCalls(completion)).choices);
  const [first] = choices;
  const { finish_reason } = choices.findLast(({ index }) => index === first?.index) ?? {};
  const calls = callsIn(message).length > 0 && { tool_calls, function_call };
  return { ...first, delta: undefined, message: { ...message, ...calls }, finish_reason };
}

function stopped(exchange: Exchange, answer: Answer, notice: string): Response {
  // No client sends a request again after this status.
  if (!exchange.takesWords) return errorResponse(422, notice);
  const choices = [{ index: 0, message: { role: "assistant", content: notice }, finish_reason: "stop" }];
  const header = answer.json?.choices ? answer.json : undefined;
  return rewritten(exchange, answer, { ...ownHeader(exchange.body), ...header, error: undefined, choices });
}

/** A client that asked for a stream can surely read one, whatever the server gave. */
function rewritten(exchange: Exchange, { response, text = "", json }: Answer, given: kit.Fields): Response {
  const usage = exchange.usageAfterRetry;
  const completion = usage ? withUsage(given, usage) : given;
  return exchange.body.stream
    ? ownResponse(response, ownEvent(asChunk(completion)).raw + END.raw, EVENT_STREAM)
    : ownResponse(response, editedJson(text, json, completion), "application/json");
}
