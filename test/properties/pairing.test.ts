// The test knows which result belongs to which call, since each has its call's number in it.
import fc from "fast-check";
import { gemini } from "toolgate/gemini";
import { ollama } from "toolgate/ollama";
import { chat, responses } from "toolgate/openai";
import { describe, expect } from "vitest";
import { accepted } from "../history/rules.js";
import { property } from "./property.js";

const IDS = {
  unique: (number) => `id-${number}-x`,
  reused: (_, at) => `call_${at}`,
  "shared in a turn": () => "call_0",
  numeric: (_, at) => at + 1,
  missing: () => undefined,
};

const FORMS = {
  chat: [
    chat,
    (calls) => [
      {
        role: "assistant",
        tool_calls: calls.map(({ id, name, job }) => ({
          id,
          type: "function",
          function: { name, arguments: JSON.stringify({ job }) },
        })),
      },
    ],
    (results) =>
      results.map(({ id, name, job }) => ({ role: "tool", tool_call_id: id, name, content: `did ${job}.` })),
  ],
  responses: [
    responses,
    (calls) =>
      calls.map(({ id, name, job }) => ({
        type: "function_call",
        call_id: id,
        name,
        arguments: JSON.stringify({ job }),
      })),
    (results) =>
      results.map(({ id, job }) => ({ type: "function_call_output", call_id: id, output: `did ${job}.` })),
  ],
  ollama: [
    ollama,
    (calls) => [
      {
        role: "assistant",
        tool_calls: calls.map(({ id, name, job }) => ({ id, function: { name, arguments: { job } } })),
      },
    ],
    (results) =>
      results.map(({ id, name, job }) => ({
        role: "tool",
        tool_call_id: id,
        tool_name: name,
        content: `did ${job}.`,
      })),
  ],
  gemini: [
    gemini,
    (calls) => [
      {
        role: "model",
        parts: calls.map(({ id, name, job }) => ({ functionCall: { id, name, args: { job } } })),
      },
    ],
    (results) =>
      results.length > 0
        ? [
            {
              role: "user",
              parts: results.map(({ id, name, job }) => ({
                functionResponse: { id, name, response: { output: `did ${job}.` } },
              })),
            },
          ]
        : [],
  ],
};

// A turn has one kind of damage. A result that is lost beside one that is doubled looks like a sound turn, and
// nothing could tell.
const turns = fc.array(
  fc.record({
    names: fc.array(fc.constantFrom("deploy", "ls"), { minLength: 1, maxLength: 3 }),
    damage: fc.constantFrom("none", "one lost", "all lost", "one doubled", "reversed"),
    place: fc.nat(2),
  }),
  { minLength: 1, maxLength: 4 },
);

function damagedResults(calls, damage, place) {
  const at = place % calls.length;
  if (damage === "one lost") return calls.toSpliced(at, 1);
  if (damage === "one doubled") return calls.toSpliced(at, 0, calls[at]);
  // Without ids of their own, results in another order look sound too.
  if (damage === "reversed" && new Set(calls.map(({ id }) => id)).size === calls.length)
    return calls.toReversed();
  return damage === "all lost" ? [] : calls;
}

describe.each(Object.entries(FORMS))("%s", (api, [adapter, writeCalls, writeResults]) => {
  property(
    "no call gets another's result, and no result is lost",
    [turns, fc.constantFrom(...Object.keys(IDS))],
    (plan, ids) => {
      let job = 0;
      const kept = [];
      const person =
        api === "gemini" ? { role: "user", parts: [{ text: "Go." }] } : { role: "user", content: "Go." };
      const history = plan.flatMap(({ names, damage, place }) => {
        const calls = names.map((name, at) => ({ name, job: ++job, id: IDS[ids](job, at) }));
        const results = damagedResults(calls, damage, place);
        kept.push(...results);
        return [person, ...writeCalls(calls), ...writeResults(results)];
      });
      const { messages } = adapter.mend(history);
      const calls = accepted(api, messages);
      for (const { args, answer } of calls)
        expect(answer).toMatch(new RegExp(`did ${args.job}\\.|may have run`));
      for (const result of kept) expect(JSON.stringify(messages)).toContain(`did ${result.job}.`);
      const answered = calls.filter(({ answer }) => answer.includes("did ")).length;
      // Where each call of a turn has an id of its own, there is no doubt.
      if (["unique", "reused", "numeric"].includes(ids)) expect(answered).toBe(new Set(kept).size);
      expect(adapter.mend(messages).changes).toEqual([]);
      return answered > 0 && answered < job;
    },
    { runs: 500, telling: 0.3 },
  );
});
