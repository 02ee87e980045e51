import fc from "fast-check";
import { describe, expect } from "vitest";
import { damaged, damagesOf, historyOf, plans, SHUFFLES } from "../history/damage.js";
import { accepted, isAccepted } from "../history/rules.js";
import { wires } from "../providers/wires/index.js";
import { deepFreeze } from "../support/checks.js";
import { property } from "./property.js";

const marks = (history, pattern) => new Set(JSON.stringify(history).match(pattern));
const SAID = /(?:person|output)-\d+\./g;
const KEYS = [
  "role",
  "type",
  "content",
  "parts",
  "tool_calls",
  "function",
  "function_call",
  "id",
  "call_id",
  "name",
];
const MORE_KEYS = [
  "tool_use_id",
  "toolUse",
  "toolResult",
  "functionCall",
  "functionResponse",
  "output",
  "arguments",
];
const WORDS = [
  "user",
  "assistant",
  "model",
  "tool",
  "function",
  "tool_use",
  "tool_result",
  "server_tool_use",
  "reasoning",
];
const MORE_WORDS = [
  "function_call",
  "function_call_output",
  "function_result",
  "user_input",
  "shell_call",
  "a",
  "",
  "\ud800",
];

const { junk } = fc.letrec((tie) => ({
  junk: fc.dictionary(
    fc.constantFrom(...KEYS, ...MORE_KEYS),
    fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(
        ...WORDS,
        ...MORE_WORDS,
        ...WORDS,
        null,
        undefined,
        1,
        1n,
        Symbol("odd"),
        Object.create(null),
      ),
      tie("junk"),
      fc.array(fc.option(tie("junk")), { maxLength: 3 }),
    ),
    { maxKeys: 6 },
  ),
}));
const heads = fc.record({
  role: fc.constantFrom(...WORDS.slice(0, 5), undefined),
  type: fc.constantFrom(...MORE_WORDS),
});
const anyMessage = fc.oneof(
  fc.anything(),
  fc.tuple(heads, junk).map(([head, rest]) => ({ ...head, ...rest })),
);

describe.each(wires)("$name", (wire) => {
  const { mend } = wire.adapter;

  property(
    "what a loop wrote is valid, and mend leaves it alone",
    [plans],
    async (plan) => {
      const history = await historyOf(wire, plan);
      accepted(wire.name, history);
      expect(mend(history)).toEqual({ messages: history, changes: [] });
      // A fault after it sends the same messages through the whole pairing.
      const next = await historyOf(wire, { turns: [{ count: 1, ending: "calls" }], ids: "unique" });
      const { messages, changes } = mend([...history, ...next.slice(0, -1)]);
      expect(changes.map(({ code }) => code)).toEqual(["missing-result"]);
      expect(messages.slice(0, history.length)).toEqual(history);
    },
    { runs: 60 },
  );

  property(
    "a damaged history becomes valid, loses nothing, and does not change again",
    [plans, damagesOf()],
    async (plan, damages) => {
      const history = deepFreeze(damaged(wire, await historyOf(wire, plan), damages));
      const { messages, changes } = mend(history);
      accepted(wire.name, messages);
      expect(marks(messages, SAID)).toEqual(marks(history, SAID));
      expect(mend(messages)).toEqual({ messages, changes: [] });
      expect(mend(history)).toEqual({ messages, changes });
      expect(JSON.stringify(changes)).not.toMatch(/person|output|job/);
      const wasValid = isAccepted(wire.name, history);
      expect(changes.length === 0).toBe(wasValid);
      // Prompt caches depend on all before the first fault. A turn's results may be put in order, so allow for those.
      const untouched = Math.max(0, (changes[0]?.index ?? Infinity) - 4);
      if (!changes.some(({ code }) => code === "moved-result"))
        expect(messages.slice(0, untouched)).toEqual(history.slice(0, untouched));
      return !wasValid;
    },
    { runs: 300, telling: 0.3 },
  );

  property(
    "a call gets its own result if that is anywhere, and is otherwise told that it may have run",
    [plans, damagesOf(SHUFFLES)],
    async (plan, damages) => {
      const turns = plan.turns.map((turn) => ({ ...turn, ending: "calls" }));
      const history = damaged(wire, await historyOf(wire, { turns, ids: "unique" }), damages);
      const calls = accepted(wire.name, mend(history).messages);
      for (const { args, answer } of calls) {
        const output = args.command.replace("job", "output");
        expect(answer).toContain(marks(history, SAID).has(output) ? output : "it may have run");
      }
      return calls.length > 0;
    },
    { runs: 150, telling: 0.5 },
  );

  property(
    "it never throws, whatever the messages hold",
    [fc.array(anyMessage, { maxLength: 6 }), fc.boolean(), fc.boolean()],
    (history, pending, serverHeld) => mend(history, { pending, serverHeld }).changes.length > 0,
    { runs: 400, telling: 0.01 },
  );
});
