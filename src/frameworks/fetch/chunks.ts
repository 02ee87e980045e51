// Changing the chunks of a stream. Each function keeps the fields that it does not know.
import * as kit from "../../kit.js";
import { type CheckedCalls, callsIn } from "./calls.js";
import { withUsage } from "./usage.js";

export const deltasOf = (chunk: kit.Fields | undefined): kit.Fields[] =>
  kit.objectsIn(chunk?.choices).map(({ delta }) => kit.fieldsOf(delta));

export const isFinishing = (chunk: kit.Fields | undefined): boolean =>
  kit.objectsIn(chunk?.choices).some(({ finish_reason }) => finish_reason);

/** The chunk with each of its choices changed. If none changes it is the same object. */
function eachChoice(chunk: kit.Fields, change: (choice: kit.Fields) => kit.Fields): kit.Fields {
  const before = kit.objectsIn(chunk.choices);
  const choices = before.map(change);
  return choices.every((choice, index) => choice === before[index]) ? chunk : { ...chunk, choices };
}

export function eachDelta(chunk: kit.Fields, change: (delta: kit.Fields) => kit.Fields): kit.Fields {
  return eachChoice(chunk, (choice) =>
    kit.isFields(choice.delta) ? kit.patched(choice, { delta: change(choice.delta) }) : choice,
  );
}

export function withoutCalls(chunk: kit.Fields): kit.Fields {
  const without = (part: unknown): unknown =>
    callsIn(part).length > 0
      ? { ...kit.fieldsOf(part), tool_calls: undefined, function_call: undefined }
      : part;
  return eachChoice(chunk, (choice) =>
    kit.patched(choice, { delta: without(choice.delta), message: without(choice.message) }),
  );
}

/** The chunk without its finish reason and its usage. */
export function unfinished(chunk: kit.Fields): kit.Fields {
  return eachChoice(withUsage(chunk, undefined), (choice) =>
    choice.finish_reason ? { ...choice, finish_reason: null, native_finish_reason: undefined } : choice,
  );
}

/** The chunks that stand for one which began the calls: one for each call, whole. Only the last of them finishes. */
export function withCalls(chunk: kit.Fields, { tool_calls = [], function_call }: CheckedCalls): kit.Fields[] {
  const deltas = function_call
    ? [{ function_call }]
    : tool_calls.map((call, index) => ({ tool_calls: [{ ...call, index }] }));
  if (deltas.length === 0) return [chunk];
  return deltas.map((delta, at) => {
    const own = at === deltas.length - 1 ? chunk : unfinished(chunk);
    const [choice] = [...kit.firstAnswer(own.choices), ...kit.objectsIn(own.choices)];
    const first = at === 0 ? kit.fieldsOf(choice?.delta) : {};
    return { ...own, choices: [{ index: 0, ...choice, delta: { ...first, ...delta } }] };
  });
}

/** A whole completion as the one chunk of a stream. */
export function asChunk(completion: kit.Fields): kit.Fields {
  const choices = kit.objectsIn(completion.choices).map(({ message, ...choice }) => {
    const { tool_calls, ...delta } = kit.fieldsOf(message);
    const calls = kit.objectsIn(tool_calls).map((call, index) => ({ ...call, index }));
    return { index: 0, ...choice, delta: { ...delta, ...(calls.length > 0 && { tool_calls: calls }) } };
  });
  return { ...completion, object: "chat.completion.chunk", choices };
}

/** What a completion has besides its choices, for when no attempt gave one. */
export function ownHeader({ model }: kit.Fields): kit.Fields {
  return { id: "toolgate", object: "chat.completion", created: 0, model };
}
