import fc from "fast-check";
import { coerceToStringArray, createGate, looksTruncated, parseArguments, runRound } from "toolgate";
import { expect, vi } from "vitest";
import { deepFreeze } from "../support/checks.js";
import { cases, jsonTools } from "../support/fixtures.js";
import { zodTools } from "../support/zod-tools.js";
import { presets, read } from "./gates.js";
import { leaves, mutated, objects, text } from "./generators/values.js";
import { anyPayload, write } from "./generators/writers.js";
import { property } from "./property.js";

const gateOf = fc
  .tuple(fc.constantFrom("json", "zod"), fc.constantFrom(...Object.keys(presets)))
  .map(([kind, preset]) => ({ kind, preset }));
const build = ({ kind, preset }, more = {}) =>
  createGate(kind === "zod" ? zodTools : deepFreeze(jsonTools), { ...presets[preset], ...more });

const toolName = fc.constantFrom(...Object.keys(jsonTools));
const textCases = cases.filter((one) => typeof one.arguments === "string");
const mutatedCase = fc
  .constantFrom(...textCases)
  .chain((one) => fc.record({ name: fc.constant(one.tool), arguments: mutated(fc.constant(one.arguments)) }));
const anything = fc.anything({
  withBigInt: true,
  withDate: true,
  withMap: true,
  withNullPrototype: true,
  withSparseArray: true,
});
const call = fc.oneof(
  { weight: 4, arbitrary: mutatedCase },
  fc.record({ name: toolName, arguments: fc.oneof(mutated(anyPayload), anything) }),
  fc.record({ name: fc.oneof(text, anything), namespace: text, arguments: anyPayload }, { requiredKeys: [] }),
);

property(
  "nothing that a model sends makes the gate throw or write to its input",
  [gateOf, call],
  async (setup, sent) => {
    const verdict = await build(setup).check(deepFreeze(sent));
    // What goes back to a provider must be a JSON object.
    expect(parseArguments(verdict.replay).error).toBeUndefined();
    if (verdict.action === "run") return true;
    expect(verdict.feedback.length).toBeLessThanOrEqual(2000);
    expect(verdict.issues.length).toBeLessThanOrEqual(10);
    return false;
  },
  { runs: 4000, telling: 0.095 },
);

property(
  "nor do the functions without a schema throw",
  [mutated(anyPayload)],
  (payload) => {
    const parsed = parseArguments(payload);
    if (looksTruncated(payload)) expect(parsed.ok).toBe(false);
    for (const item of coerceToStringArray(`[${payload}]`)) expect(item).toBeTypeOf("string");
  },
  { runs: 2000 },
);

property(
  "broken text never becomes {}",
  [mutated(fc.oneof(anyPayload, text))],
  async (payload) => {
    const verdict = await read.extended(payload);
    if (verdict.action !== "run" || Object.keys(verdict.args).length > 0) return false;
    // All that may be there besides braces: a fence, `null`, and the quotes and escapes of a second encoding.
    const rest = payload.replace(/(`{3,}|~{3,})[\w+-]*|\\[nrt]|\s/g, "");
    expect(rest).toMatch(/^(?:|null|(["']?)(?:\{\})+\1)$/);
    return true;
  },
  { runs: 2000, telling: 0.055 },
);

const fragment = fc.constantFrom(
  ...[
    "</tool_call>",
    "<tool_call>",
    "</parameter>",
    '<parameter name="command">',
    "<function=run>",
    "<|call|>",
  ],
  ...["to=functions.run", "[TOOL_CALLS]", '{"name":"run",', "run(", "```", "> ", "<", " ", "\n"],
);

// A pattern that backtracks would never return from these.
property(
  "markup that a model repeats in a loop gets a verdict, as a reply and as a value",
  [fc.array(fragment, { minLength: 1, maxLength: 3 }), fc.integer({ min: 40, max: 400 }), text],
  async (fragments, count, ending) => {
    const gate = createGate(jsonTools);
    const looped = fragments.join("").repeat(count) + ending;
    const round = await gate.checkRound({ calls: [], text: looped }, { failedRounds: 0 });
    expect(["done", "retry"]).toContain(round.action);
    const verdict = await gate.check({ name: "run", arguments: { command: looped } });
    expect(verdict.action === "run" ? verdict.args : verdict.replay).toEqual({ command: looped });
    return round.action === "retry";
  },
  { runs: 300, telling: 0.3 },
);

const MARKER = "zq7marker";
const marked = fc.oneof(
  text.map((one) => MARKER + one),
  text.map((one) => one + MARKER),
);
const markedInput = objects({
  key: fc.oneof(marked, fc.constantFrom("command", "paths", "order")),
  string: marked,
});

property(
  "error holds no argument text",
  [
    gateOf,
    fc.oneof(toolName, fc.constant("unknown")),
    fc.oneof(markedInput, mutated(markedInput.map((one) => write(one)))),
  ],
  async (setup, name, input) => {
    const { error } = await build(setup).check({ name, arguments: input });
    expect(JSON.stringify([error, parseArguments(input).error])).not.toMatch(/zq7|marker/);
    return error !== undefined && JSON.stringify(input).includes(MARKER);
  },
  { runs: 2000, telling: 0.68 },
);

const turn = fc.record({
  calls: fc.array(
    fc
      .tuple(
        fc.oneof(call, fc.constant({ name: "run", arguments: '{"command":"ls"}' })),
        fc.constantFrom("a", "b", undefined),
      )
      .map(([one, id]) => ({ ...one, id })),
    { maxLength: 4 },
  ),
  finishReason: fc.constantFrom("tool_calls", "stop", undefined, "length", "malformed_function_call", null),
});

property(
  "every call gets one verdict and one result, in order, and only a run verdict reaches a handler",
  [gateOf, turn, fc.constantFrom("skip", "run"), fc.nat(3)],
  async (setup, sent, siblings, failedRounds) => {
    fc.pre(
      new Set(sent.calls.map((one, index) => (one.id ? fc.stringify(one) : index))).size ===
        sent.calls.length,
    );
    const gate = build(setup, { siblings });
    const round = await gate.checkRound(deepFreeze(sent), deepFreeze({ failedRounds }));
    const ran = [];
    const results = await runRound(round, (_, context) => ran.push(context.call));
    expect(round.calls.map(({ id }) => id)).toEqual(sent.calls.map(({ id }) => id));
    expect(results.map((result) => result.call)).toEqual(round.calls);
    expect(ran).toEqual(round.calls.filter(({ action }) => action === "run"));

    const hasFailed = round.calls.some(({ action }) => action === "refuse");
    if (hasFailed)
      expect(round).toMatchObject({
        action: failedRounds >= 2 ? "stop" : "retry",
        failedRounds: failedRounds + 1,
      });
    for (const [index, verdict] of round.calls.entries()) {
      const isSparedCut = sent.finishReason === "length" && index < sent.calls.length - 1;
      const alone = await gate.check(sent.calls[index], isSparedCut ? {} : sent);
      const isHeld = hasFailed && (siblings === "skip" || round.action === "stop");
      expect(verdict.action).toBe(alone.action === "run" && isHeld ? "skip" : alone.action);
    }
    return round.calls.some(({ action }) => action === "skip");
  },
  { runs: 1000, telling: 0.14 },
);

property(
  "a verdict depends on no earlier call, clock or random number",
  [gateOf, call, fc.array(call, { maxLength: 3 })],
  async (setup, sent, others) => {
    const gate = build(setup);
    const spies = [vi.spyOn(Date, "now"), vi.spyOn(performance, "now"), vi.spyOn(Math, "random")];
    // The spies stay until the last verdict, since a zod schema runs after the first await.
    const verdicts = await Promise.all([sent, ...others, sent].map((one) => gate.check(one)));
    const uses = spies.map((spy) => spy.mock.calls.length);
    vi.restoreAllMocks();
    expect(uses).toEqual([0, 0, 0]);
    expect(verdicts.at(-1)).toEqual(verdicts[0]);
  },
);

function measure(value) {
  if (typeof value !== "object" || value === null) return { depth: 0, values: 1 };
  const members = Object.values(value).map(measure);
  return {
    depth: 1 + Math.max(0, ...members.map(({ depth }) => depth)),
    values: members.reduce((sum, { values }) => sum + values, 1),
  };
}

property(
  "limits bound what the schema sees, also after coercion",
  [
    objects(),
    fc.record({
      depth: fc.integer({ min: 1, max: 6 }),
      values: fc.integer({ min: 1, max: 20 }),
      length: fc.integer({ min: 20, max: 400 }),
    }),
    fc.nat(2),
  ],
  async (held, limits, spelling) => {
    const seen = [];
    const schema = {
      "~standard": { version: 1, vendor: "spy", validate: (value) => ({ value: seen.push(value) }) },
    };
    const jsonSchema = { type: "object", properties: { list: { type: "array" } } };
    const value = { list: [[held], JSON.stringify([held]), held][spelling] };
    const gate = createGate({ tool: { schema, jsonSchema } }, { limits });
    for (const input of [value, JSON.stringify(value)]) await gate.check({ name: "tool", arguments: input });
    for (const one of seen) {
      expect(measure(one).depth).toBeLessThanOrEqual(limits.depth);
      expect(measure(one).values).toBeLessThanOrEqual(limits.values);
      const strings = Array.from(leaves(one), ([, scalar]) => (typeof scalar === "string" ? scalar : ""));
      expect(strings.join("").length).toBeLessThanOrEqual(limits.length);
    }
    return seen.length === 0;
  },
  { runs: 1000, telling: 0.7 },
);
