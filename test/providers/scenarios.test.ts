import { describe, expect, test } from "vitest";
import { tokenIn } from "../support/feedback.js";
import { CAP, exchange, gate } from "./exchange.js";
import { wireModes } from "./wires/index.js";

const READ = { id: "call_1", name: "read", text: '{"paths":["a.txt"]}' };
const RUN = { id: "call_2", name: "run", text: '{"command":"ls"}' };
const CUT = {
  id: "call_2",
  name: "run",
  text: '{"command":"rm -rf /srv',
  closed: { command: "rm -rf /srv" },
};
const READ_ARGS = { paths: ["a.txt"] };

// Each row of `expected` is a call as the follow-up request shows it: its arguments, and its result.
const ran = (args) => [args, /^\w+ done$/];
const skipped = (args) => [args, /This call was fine/];
const refused = (why, args = {}) => [args, why];

const SCENARIOS = [
  { title: "a clean call", calls: [READ], reason: "calls", expected: [ran(READ_ARGS)] },
  {
    title: "a coerced call",
    calls: [{ ...READ, text: String.raw`{"paths":"[\"a.txt\"]"}` }],
    reason: "calls",
    expected: [ran(READ_ARGS)],
  },
  {
    title: "a recovered call",
    needsText: true,
    calls: [{ ...RUN, text: '{"command":"grep \\d+\nls",}' }],
    reason: "calls",
    expected: [ran({ command: "grep \\d+\nls" })],
  },
  {
    title: "a cut call with a good sibling",
    calls: [READ, CUT],
    reason: "cut",
    expected: [skipped(READ_ARGS), refused(/cut off/)],
  },
  {
    title: "cut text under a finish reason that lies",
    needsText: true,
    calls: [READ, CUT],
    reason: "calls",
    expected: [skipped(READ_ARGS), refused(/cut off/)],
  },
  {
    title: "a call that the server closed, under a finish reason that lies",
    calls: [READ, { ...CUT, text: JSON.stringify(CUT.closed) }],
    reason: "calls",
    tokens: CAP,
    expected: [skipped(READ_ARGS), refused(/cut off/)],
  },
  {
    title: "a dropped stream",
    calls: [READ, RUN],
    isDropped: true,
    expected: [refused(/interrupted/), refused(/interrupted/)],
  },
  {
    title: "a filtered turn",
    calls: [READ, RUN],
    reason: "filtered",
    expected: [refused(/interrupted/), refused(/interrupted/)],
  },
  {
    title: "an unknown tool",
    calls: [READ, { ...RUN, name: "run it!" }],
    reason: "calls",
    expected: [skipped(READ_ARGS), refused(/no tool has that name.*"run", "read"/s, { command: "ls" })],
  },
  {
    title: "repeated ids",
    calls: [READ, { ...RUN, id: READ.id }, { ...READ, text: '{"paths":["b.txt"]}' }],
    reason: "calls",
    expected: [ran(READ_ARGS), ran({ command: "ls" }), ran({ paths: ["b.txt"] })],
  },
  {
    title: "a call that comes twice",
    calls: [READ, RUN, READ],
    reason: "calls",
    expected: [ran(READ_ARGS), ran({ command: "ls" })],
  },
  {
    title: "missing ids",
    calls: [READ, RUN].map((call) => ({ ...call, id: undefined })),
    reason: "calls",
    expected: [ran(READ_ARGS), ran({ command: "ls" })],
  },
];

describe.each(wireModes)("$name, $mode", ({ wire, mode }) => {
  const expressible = SCENARIOS.filter(
    ({ needsText, isDropped }) =>
      (!needsText || wire.textIn.includes(mode)) && (!isDropped || mode === "streamed"),
  );

  test.each(expressible)("$title", async ({ calls, reason, tokens = 7, isDropped, expected }) => {
    const exchanging = exchange(wire, mode, { calls, reason: wire.reasons[reason], tokens, isDropped });
    if (isDropped && wire.throwsWhenDropped) return expect(exchanging).rejects.toThrow(/done/);
    const { ran, history, turn, next, request } = await exchanging;

    const runs = expected[0][1].test("read done");
    expect(ran).toEqual(runs ? expected.map(([args], index) => [calls[index].name, args]) : []);
    expect(history).toMatchObject(
      expected.map(([, output]) => ({
        output: expect.stringMatching(output),
        ...(wire.hasErrorFlag && { isError: !runs }),
      })),
    );
    expect(history.map(({ args }) => args)).toEqual(expected.map(([args]) => args));
    if (calls[0].id) expect(history[0].id).toBe(calls[0].id);
    if (!isDropped) expect(turn.outputTokens).toBe(tokens);
    expect(wire.toolNames(request)).toEqual(["read", "run"]);
    expect(await gate.checkRound(next, { failedRounds: 0 })).toMatchObject({
      action: "done",
      complete: true,
    });
  });
});

test.each(wireModes)(
  "$name, $mode: a model can confirm a value that a screen refused",
  async ({ wire, mode }) => {
    const args = { command: "echo </tool_call>" };
    const sending = (more) =>
      exchange(wire, mode, {
        calls: [{ ...RUN, text: JSON.stringify({ ...more, ...args }) }],
        reason: wire.reasons.calls,
      });
    const refusal = await sending({});
    expect(refusal.ran).toEqual([]);
    const { ran: handled, history } = await sending({ _confirm: tokenIn(refusal.history[0].output) });
    expect([handled, history[0].args]).toEqual([[["run", args]], args]);
  },
);
