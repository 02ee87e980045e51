// Spans with OpenTelemetry's attributes for generative AI, flat or nested as in OTLP files.

import type { ToolCall } from "../../../index.js";
import * as kit from "../../../kit.js";
import { sizeOf } from "../../heap.js";
import { fingerprint } from "../copies.js";
import { toolsIn } from "../definitions.js";
import { type FormatReader, type Log, type LoggedTurn, MOST_HELD } from "../log.js";
import { tracesIn } from "../traces.js";

/** An agent's span may repeat its children's output, and come before them. This many wait to see whether it does. */
const MOST_WAITING = 256;

const MAY_BE_TRANSFORMED =
  "A span may hold arguments that a framework had already parsed or transformed, and not the model's own. The AI SDK's are checked against no schema.";

function anyValue(value: unknown): unknown {
  const { stringValue, boolValue, intValue, doubleValue, arrayValue, kvlistValue } = kit.fieldsOf(value);
  if (arrayValue) return kit.objectsIn(kit.fieldsOf(arrayValue).values).map(anyValue);
  if (kvlistValue) return attributesOf(kit.fieldsOf(kvlistValue).values);
  return stringValue ?? boolValue ?? doubleValue ?? (intValue === undefined ? null : Number(intValue));
}

function attributesOf(attributes: unknown): kit.Fields {
  if (kit.isFields(attributes)) return attributes;
  return Object.fromEntries(kit.objectsIn(attributes).map(({ key, value }) => [key, anyValue(value)]));
}

/** A list may be JSON text. An exporter may have cut that, and then this throws. */
function listOf(value: unknown): unknown[] {
  return [typeof value === "string" && /^\s*[[{]/.test(value) ? JSON.parse(value) : (value ?? [])].flat();
}

function turnsOf(attributes: kit.Fields, line: number): Omit<LoggedTurn, "places">[] {
  const at = (name: string): unknown => attributes[`gen_ai.${name}`];
  const answers = kit.objectsIn(listOf(at("output.messages")));
  const definitions = listOf(at("tool.definitions"));
  return answers.map((message, index) => {
    if (!Array.isArray(message.parts)) throw new TypeError("Its message has no parts.");
    const partsOf = (wanted: string): kit.Fields[] =>
      kit.objectsIn(message.parts).filter(({ type }) => type === wanted);
    const textOf = (wanted: string): string => kit.joinedText(partsOf(wanted).map(({ content }) => content));
    const reason = kit.nonEmpty(message.finish_reason ?? listOf(at("response.finish_reasons"))[index]);
    const turn = {
      calls: partsOf("tool_call").map(({ id, name, arguments: input }) => kit.toCall(id, name, input)),
      otherCalls: partsOf("server_tool_call"),
      // Exporters leave out what they cannot write, so no text is no sign of an empty turn.
      text: kit.nonEmpty(textOf("text")),
      reasoning: textOf("reasoning"),
      finishReason: reason === "tool_call" ? "tool_calls" : reason,
      outputTokens: kit.tokenCount(at("usage.output_tokens")),
      maxOutputTokens: kit.tokenCount(at("request.max_tokens")),
      isCountSummed: answers.length > 1 || at("operation.name") === "invoke_agent",
    };
    return { turn, line, model: at("response.model") ?? at("request.model"), definitions };
  });
}

/** Other conventions keep calls in attributes such as `ai.response.toolCalls`, and messages may be turned off. */
function hasCallsElsewhere(attributes: kit.Fields): boolean {
  return Object.entries(attributes).some(([key, value]) =>
    /finish_?reason/i.test(key)
      ? /tool|function/.test(kit.resultText(value))
      : /completion|output|response/.test(key) &&
        (/tool_?calls|function_call/i.test(key) || tracesIn(value).length > 0),
  );
}

/** The AI SDK logs arguments after its schema has stripped keys and transformed values, so only names can be judged. */
function withoutSchemas(logged: Omit<LoggedTurn, "places">): Omit<LoggedTurn, "places"> {
  return { ...logged, definitions: toolsIn(logged.definitions).map(([name]) => ({ name })) };
}

/** Each span of a record, with the name of the library that wrote it. */
function spansIn(record: kit.Fields): [span: kit.Fields, scope: unknown][] {
  if (record.attributes) return [[record, kit.fieldsOf(record.instrumentationScope ?? record.scope).name]];
  return kit
    .objectsIn(record.resourceSpans)
    .flatMap(({ scopeSpans }) => kit.objectsIn(scopeSpans))
    .flatMap(({ spans, scope }) =>
      kit.objectsIn(spans).map((span): [kit.Fields, unknown] => [span, kit.fieldsOf(scope).name]),
    );
}

export function openTelemetry(log: Log): FormatReader {
  const seen = new Set<number>();
  const waiting: Omit<LoggedTurn, "places">[] = [];
  let held = 0;
  const callPrint = ({ id, name, arguments: input }: ToolCall): number => fingerprint([name, id ?? input]);

  function addUnlessRepeated(logged: Omit<LoggedTurn, "places">): void {
    const { turn } = logged;
    const calls = turn.calls.filter((call) => !seen.has(callPrint(call)));
    const isNew = turn.calls.length > 0 ? calls.length > 0 : !seen.has(fingerprint(turn.text));
    if (isNew) log.addWhole(undefined, { ...logged, turn: { ...turn, calls } });
    held -= sizeOf(kit.resultText(logged));
  }

  function addTurn(logged: Omit<LoggedTurn, "places">, isAgents: boolean): void {
    if (isAgents) {
      waiting.push(logged);
      held += sizeOf(kit.resultText(logged));
      while (waiting.length > MOST_WAITING || held > MOST_HELD)
        waiting.splice(0, 1).forEach(addUnlessRepeated);
      return;
    }
    for (const print of [fingerprint(logged.turn.text), ...logged.turn.calls.map(callPrint)]) seen.add(print);
    log.addWhole(undefined, logged);
  }

  function takeSpan(span: kit.Fields, scope: unknown, line: number): void {
    const attributes = attributesOf(span.attributes);
    const turns = turnsOf(attributes, line);
    const calls = turns.flatMap(({ turn }) => turn.calls);
    log.passOver(span.attributes);
    if (!log.claim(listOf(attributes["gen_ai.output.messages"]), calls)) return;
    // Some exporters write only a turn's text, so a call that a span lacks is not one that was lost.
    const lacksCalls =
      calls.length === 0 &&
      (turns.some(({ turn }) => turn.finishReason === "tool_calls") ||
        (turns.length === 0 && hasCallsElsewhere(attributes)));
    if (lacksCalls) log.markUnread();
    if (calls.some((call) => typeof call.arguments !== "string")) log.note(MAY_BE_TRANSFORMED);
    const isAiSdk = scope === "gen_ai" || Object.keys(attributes).some((key) => key.startsWith("ai."));
    for (const logged of turns) {
      if (lacksCalls) logged.turn.finishReason = undefined;
      addTurn(
        isAiSdk ? withoutSchemas(logged) : logged,
        attributes["gen_ai.operation.name"] === "invoke_agent",
      );
    }
  }

  return {
    take(record, line) {
      if (typeof (record.attributes ?? record.resourceSpans) !== "object") return false;
      for (const [span, scope] of spansIn(record)) {
        try {
          takeSpan(span, scope, line);
        } catch {
          // One broken span should not cost the others of its record.
          log.markUnread();
        }
      }
      return true;
    },
    end: () => waiting.forEach(addUnlessRepeated),
  };
}
