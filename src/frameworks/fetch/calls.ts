// The calls in a message or a delta, as the client would find them.
import * as kit from "../../kit.js";

/** A key that holds calls, as in `"tool_calls": [{` or `"functionCall":{`. */
const CALLS_KEY = /(?:tool_?calls|function_?call)"\s*:\s*(?:\[\s*)?\{/i;

/** Whether a client might find a call in text that we cannot read. Bytes that are no text may be compressed. */
export function mayHoldCall(text: string): boolean {
  return CALLS_KEY.test(text) || text.includes("\ufffd");
}

/** Whether a completion or a chunk has its choices, and they have their calls, where the API puts them. */
export function hasUsualShape({ choices }: kit.Fields): boolean {
  if (!Array.isArray(choices) || choices.length === 0 || !choices.every(kit.isFields)) return false;
  return choices.every(
    (choice) =>
      callsIn(choice).length === 0 &&
      [choice.message, choice.delta].every((part) => Array.isArray(kit.fieldsOf(part).tool_calls || [])),
  );
}

/** The entries of `tool_calls`, and then the call of the older API in the same form. Some servers leave that blank. */
export function callsIn(message: unknown): kit.Fields[] {
  const { tool_calls, function_call } = kit.fieldsOf(message);
  const { name, arguments: text } = kit.fieldsOf(function_call);
  return [...kit.objectsIn(tool_calls), ...(name || text ? [{ function: function_call }] : [])];
}

/** The calls in all the choices of a completion or a chunk. */
export function allCallsIn({ choices }: kit.Fields): kit.Fields[] {
  return kit.objectsIn(choices).flatMap(({ message, delta }) => [...callsIn(message), ...callsIn(delta)]);
}

/** A call's name and input, which a free-text call keeps under other keys. */
export function partsOf(call: kit.Fields): { name: unknown; input: unknown } {
  const { name, input, arguments: text } = kit.fieldsOf(call[kit.isCustomCall(call) ? "custom" : "function"]);
  return { name, input: kit.isCustomCall(call) ? input : text };
}

/** The calls of a message as they may run, in the one field that holds them. */
export interface CheckedCalls {
  tool_calls?: kit.Fields[] | undefined;
  function_call?: kit.Fields | undefined;
  /** No call was changed or left out. */
  isAsSent: boolean;
}

/** Takes the message of a good round. Each call keeps all that the gate did not change. */
export function checkedCalls(message: kit.Fields, decided: readonly kit.DecidedCall[]): CheckedCalls {
  const sent = callsIn(message).slice(0, decided.length);
  const isLegacy = sent.length > 0 && kit.objectsIn(message.tool_calls).length === 0;
  const calls = sent.flatMap((call, index) => {
    const { verdict, id, name, text } = decided[index] as kit.DecidedCall;
    if (verdict.action !== "run") return [];
    const [key, inputKey] = kit.isCustomCall(call) ? ["custom", "input"] : ["function", "arguments"];
    const input = typeof verdict.args === "string" ? verdict.args : text;
    const body = kit.patched(kit.fieldsOf(call[key]), { name, [inputKey]: input });
    return [kit.patched(call, { ...(!isLegacy && { id }), [key]: body })];
  });
  const isAsSent = sent.every((call, index) => call === calls[index]);
  if (isLegacy) return { function_call: kit.fieldsOf(calls[0]?.function), isAsSent };
  return { tool_calls: calls.length > 0 ? calls : undefined, isAsSent };
}

/** The index of the first choice that has calls. */
export function choiceWithCalls({ choices }: kit.Fields): unknown {
  const found = kit.objectsIn(choices).find((choice) => allCallsIn({ choices: [choice] }).length > 0);
  return found && (found.index ?? 0);
}

/** A request asks for one answer, but some gateways give its calls a choice of their own. This makes that part of the first. */
export function asFirstAnswer(completion: kit.Fields, index: unknown): kit.Fields {
  if (!index) return completion;
  const choices = kit.objectsIn(completion.choices);
  return { ...completion, choices: choices.map((one) => (one.index === index ? { ...one, index: 0 } : one)) };
}
