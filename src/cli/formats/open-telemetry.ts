// Spans with OpenTelemetry's attributes for generative AI, flat or nested as in OTLP files.
import { createHash } from "node:crypto";
import * as kit from "../../kit.js";
import type { Log, LoggedTurn, Reader } from "../log.js";
import { tracesIn } from "../traces.js";

/** An agent's span may repeat its children's output, and come before them. This many wait to see whether it does. */
const MOST_WAITING = 256;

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

export function openTelemetry(log: Log): Reader {
  const seen = new Set<string>();
  const waiting: Omit<LoggedTurn, "places">[] = [];
  const digestOf = (said: unknown): string =>
    createHash("sha256").update(kit.resultText(said)).digest("base64").slice(0, 12);
  const callDigest = ({ id, name, arguments: input }: LoggedTurn["turn"]["calls"][number]): string =>
    digestOf([name, id ?? input]);

  function addUnlessRepeated(logged: Omit<LoggedTurn, "places">): void {
    const { turn } = logged;
    const calls = turn.calls.filter((call) => !seen.has(callDigest(call)));
    const isNew = turn.calls.length > 0 ? calls.length > 0 : !seen.has(digestOf(turn.text));
    if (isNew) log.addWhole(undefined, { ...logged, turn: { ...turn, calls } });
  }

  function takeSpan(span: kit.Fields, line: number): void {
    const attributes = attributesOf(span.attributes);
    const turns = turnsOf(attributes, line);
    log.passOver(span.attributes);
    if (
      !log.claim(
        listOf(attributes["gen_ai.output.messages"]),
        turns.flatMap(({ turn }) => turn.calls),
      )
    )
      return;
    if (turns.length === 0 && hasCallsElsewhere(attributes)) log.markUnread();
    for (const logged of turns) {
      if (attributes["gen_ai.operation.name"] === "invoke_agent") {
        if (waiting.push(logged) > MOST_WAITING) waiting.splice(0, 1).forEach(addUnlessRepeated);
        continue;
      }
      for (const digest of [digestOf(logged.turn.text), ...logged.turn.calls.map(callDigest)])
        seen.add(digest);
      log.addWhole(undefined, logged);
    }
  }

  return {
    take(record, line) {
      if (typeof (record.attributes ?? record.resourceSpans) !== "object") return false;
      const nested = kit
        .objectsIn(record.resourceSpans)
        .flatMap(({ scopeSpans }) => kit.objectsIn(scopeSpans))
        .flatMap(({ spans }) => kit.objectsIn(spans));
      const errors: unknown[] = [];
      // One broken span should not cost the others of its record.
      for (const span of record.attributes ? [record] : nested) {
        try {
          takeSpan(span, line);
        } catch (error) {
          errors.push(error);
        }
      }
      if (errors.length > 0) throw new AggregateError(errors, "Some of its spans are broken.");
      return true;
    },
    end: () => waiting.forEach(addUnlessRepeated),
  };
}
