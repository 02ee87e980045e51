import { createGate, defaultScreens, extendedRepairs, runRound, strictScreens } from "toolgate";
import { chat } from "toolgate/openai";
import { describe, expect, test } from "vitest";
import { narrow, object, outcome, string } from "../support/checks.js";
import { tokenIn } from "../support/feedback.js";
import { fieldCases, jsonTools } from "../support/fixtures.js";

const KEY = String.raw`KEY=-----BEGIN KEY-----\nMIIE one\nAbCd two\n-----END KEY-----`;
const WRITE = { path: ".env", content: KEY };
const check = (gate, name, input) => gate.checkSync({ name, arguments: JSON.stringify(input) });
const tokenFor = (gate, name, input) => tokenIn(check(gate, name, input).feedback);

test("a call that carries its token runs, with the key left out", () => {
  const { feedback } = check(narrow, "write", WRITE);
  expect(feedback).toMatch(/\nIf the value is exactly what you mean, send .* "_confirm": "k\w{6}" added\.$/);
  expect(feedback).not.toContain("MIIE");
  expect(check(narrow, "write", { _confirm: tokenIn(feedback), content: KEY, path: ".env" })).toEqual({
    action: "run",
    name: "write",
    args: WRITE,
    replay: WRITE,
    repairs: [],
    confirmed: true,
  });
});

test("every case that a screen refuses either swallowed a key or can be confirmed as it is", () => {
  const gate = createGate(jsonTools, { repairs: extendedRepairs, screens: strictScreens });
  const refused = fieldCases
    .map((one) => ({ ...one, verdict: gate.checkSync({ name: one.tool, arguments: one.arguments }) }))
    .filter(({ verdict }) => strictScreens.includes(verdict.error?.code));
  const confirmable = refused.filter(({ verdict }) => !verdict.feedback.includes("has swallowed"));
  expect([confirmable.length > 25, confirmable.length < refused.length]).toEqual([true, true]);
  for (const { tool, verdict, name } of refused) {
    const _confirm = tokenIn(verdict.feedback);
    expect(_confirm === undefined, name).toBe(verdict.feedback.includes("has swallowed"));
    const again = check(gate, tool, { ...verdict.replay, _confirm });
    expect(strictScreens.includes(again.error?.code), name).toBe(_confirm === undefined);
  }
});

describe("a token confirms nothing", () => {
  const _confirm = tokenFor(narrow, "write", WRITE);

  test.each([
    ["for another value", "write", { path: ".env", content: `${KEY}\\nmore`, _confirm }],
    ["at another path", "write", { path: KEY, content: "", _confirm }],
    ["beside further damage", "write", { path: "a</tool_call>", content: KEY, _confirm }],
    ["if it is made up", "write", { ...WRITE, _confirm: true }],
  ])("%s", (_, name, input) => {
    const verdict = check(narrow, name, input);
    expect(verdict.error.category).toBe("ambiguous");
    expect(verdict.replay).not.toHaveProperty("_confirm");
  });

  test("for another tool", () => {
    expect(outcome(check(createGate({ save: jsonTools.write }), "save", { ...WRITE, _confirm }))).toBe(
      "ambiguous",
    );
  });

  test("that the schema refuses", () => {
    expect(outcome(check(narrow, "write", { content: KEY, _confirm }))).toBe("schema");
  });
});

test("all flagged values are listed, and one token covers them in any order", () => {
  const input = { path: "a</tool_call>", content: KEY };
  const verdict = check(narrow, "write", input);
  expect(verdict.issues.map(({ path }) => path)).toEqual([["path"], ["content"]]);
  const _confirm = tokenIn(verdict.feedback);
  expect(check(narrow, "write", { content: KEY, _confirm, path: input.path }).args).toEqual(input);
});

test("any other _confirm is dropped, unless the tool declares it or takes free keys", () => {
  const gate = createGate({
    own: object({ _confirm: string }),
    free: { type: "object" },
    plain: object({ a: string }),
  });
  const verdicts = ["own", "free", "plain"].map((name) => check(gate, name, { _confirm: "yes" }));
  expect(verdicts.map(outcome)).toEqual([{ _confirm: "yes" }, { _confirm: "yes" }, {}]);
  expect(verdicts.flatMap(({ repairs, confirmed }) => [...repairs, ...(confirmed ? [1] : [])])).toEqual([]);
  expect(check(gate, "free", { a: KEY, _confirm: tokenFor(gate, "free", { a: KEY }) }).args).toEqual({
    a: KEY,
  });
});

test("taking the key out loses no digits, and prepare cannot drop it", () => {
  const prepare = ({ id, text }) => ({ id, text });
  const gate = createGate(
    { tool: object({ id: string, text: string }) },
    { repairs: extendedRepairs, prepare },
  );
  const text = (more) => `{"id":12345678901234567891,"text":${JSON.stringify(KEY)}${more}}`;
  const token = tokenIn(gate.checkSync({ name: "tool", arguments: text("") }).feedback);
  const { args } = gate.checkSync({ name: "tool", arguments: text(`,"_confirm":"${token}"`) });
  expect(args).toEqual({ id: "12345678901234567891", text: KEY });
});

test.each([
  ["confirm: false on the gate", { write: jsonTools.write }, { confirm: false }],
  ["confirm: false on the tool", { write: { schema: jsonTools.write, confirm: false } }],
  ["a strict tool", { write: { schema: jsonTools.write, strict: true } }],
  [
    "a custom screen",
    { write: jsonTools.write },
    { screens: [...defaultScreens, (text) => text === KEY && "no"] },
  ],
])("there is no token with %s", (_, tools, options?) => {
  const gate = createGate(tools, options);
  expect(check(gate, "write", WRITE).feedback).not.toContain("_confirm");
  expect(check(gate, "write", { ...WRITE, _confirm: tokenFor(narrow, "write", WRITE) }).action).toBe(
    "refuse",
  );
});

test("an early stop does not take the key for an undeclared one", async () => {
  const text = JSON.stringify({ _confirm: tokenFor(narrow, "write", WRITE), ...WRITE });
  const deltas = [...text].map((piece) => ({
    tool_calls: [{ index: 0, id: "1", function: { name: "write", arguments: piece } }],
  }));
  const chunks = [...deltas.map((delta) => ({ delta })), { delta: {}, finish_reason: "tool_calls" }];
  const turn = await chat.readStream(
    chunks.map((choice) => ({ choices: [{ index: 0, ...choice }] })),
    { gate: narrow },
  );
  expect(narrow.checkRoundSync(turn, { failedRounds: 0 }).calls[0].args).toEqual(WRITE);
});

test("nor for free text", () => {
  expect(createGate({ patch: { text: true } }).checkSync({ name: "patch", arguments: KEY })).toMatchObject({
    action: "refuse",
    feedback: expect.not.stringContaining("_confirm"),
  });
});

test.each([
  ["ls</tool_call>", "markup \\u003c/tool_call> in it"],
  [
    'ls</parameter>\n<parameter name="dry_run">true',
    'markup \\u003c/parameter> in it, and has swallowed the argument "dry_run"',
  ],
  ["echo it\x19s", "the character U+0019 in it"],
  ["echo $2 \times 3$", "the character U+0009 in it"],
])("the feedback for %j names what arrived", (command, words) => {
  expect(check(narrow, "run", { command }).feedback).toContain(words);
});

describe("a token", () => {
  const gate = createGate(jsonTools);
  const garbled = "caf\0e9 noir";

  test("is on the refusal, where a custom feedback can read it", () => {
    const own = createGate(jsonTools, { feedback: ({ confirmToken }) => `Token: ${confirmToken}` });
    expect(check(own, "write", WRITE).feedback).toBe(`Token: ${tokenFor(gate, "write", WRITE)}`);
    expect(check(gate, "write", { path: 1, more: 2 })).not.toHaveProperty("confirmToken");
  });

  test("comes with every kind of damage that it would confirm", () => {
    const refusal = check(gate, "run", { command: "Fe\ufffdski: $\frac{a}{b}$" });
    expect(refusal.feedback).toContain("U+FFFD and U+000C");
    expect(check(gate, "run", { command: "<tool_call>ls<|call|>" }).feedback).toContain(
      "\\u003ctool_call> and \\u003c|call|>",
    );
  });

  test("is not offered for more than the feedback names", () => {
    const offered = (paths) => check(gate, "read", { paths }).confirmToken !== undefined;
    expect([10, 11].map((count) => offered(Array(count).fill(garbled)))).toEqual([true, false]);
    expect(
      offered([Array.from({ length: 9 }, (_, at) => `${String.fromCharCode(14 + at)}9`).join(" ")]),
    ).toBe(false);
    const free = createGate({ free: { type: "object" } });
    const longKeys = Object.fromEntries(
      [..."abcdefghij"].map((key) => [key.repeat(40), { [key.repeat(40)]: garbled }]),
    );
    expect(check(free, "free", longKeys)).not.toHaveProperty("confirmToken");
    expect(tokenFor(free, "free", longKeys)).toBeUndefined();
  });

  test("stays in sight when its call is skipped for a sibling", async () => {
    const _confirm = tokenFor(gate, "write", WRITE);
    const calls = [{ name: "write", arguments: { ...WRITE, _confirm } }, { name: "nothing" }];
    const round = await gate.checkRound({ calls }, { failedRounds: 0 });
    const [{ call, output }] = await runRound(round, () => "ran");
    expect([call.action, call.confirmToken, tokenIn(output)]).toEqual(["skip", _confirm, _confirm]);
  });

  test("works beside a nested value, and inside a wrapper", () => {
    const nested = createGate({ edit: object({ change: object({ text: string }) }) });
    const args = { change: { text: garbled } };
    const _confirm = tokenFor(nested, "edit", args);
    for (const sent of [{ change: { text: garbled, _confirm } }, { arguments: { ...args, _confirm } }])
      expect(check(nested, "edit", sent)).toMatchObject({ args, replay: args, confirmed: true });
    expect(check(nested, "edit", { change: { text: garbled, _confirm: "k000000" } }).action).toBe("refuse");
  });

  test("is offered for markup in a fenced example, but not for a leak after one", () => {
    const fenced = 'Calls look like this:\n\n```xml\n<parameter name="dry_run">true\n```\n\nThat is all.';
    const _confirm = tokenFor(gate, "run", { command: fenced });
    expect(check(gate, "run", { command: fenced, _confirm }).args).toEqual({ command: fenced });
    const leaked = check(gate, "run", { command: '```\nls\n```\n<parameter name="dry_run">true' });
    expect([leaked.error.code, leaked.confirmToken]).toEqual(["leaked-markup", undefined]);
  });
});
