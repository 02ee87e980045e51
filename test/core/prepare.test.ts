import { createGate, extendedRepairs } from "toolgate";
import { chat } from "toolgate/openai";
import { expect, test, vi } from "vitest";
import { array, integer, object, outcome, string } from "../support/checks.js";

const schema = object({ id: string, count: integer, paths: array(string) });
const dropFiller = ({ _placeholder, ...args }) => args;
const check = (prepare, input, finish?) =>
  createGate({ tool: { schema, prepare } }, { repairs: extendedRepairs }).checkSync(
    { name: "tool", arguments: input },
    finish,
  );

test("its changes are in replay and not in repairs, and coercion follows", () => {
  expect(check(dropFiller, '{"_placeholder":true,"paths":"a"}')).toMatchObject({
    args: { paths: ["a"] },
    replay: { paths: ["a"] },
    repairs: [{ kind: "single-value" }],
  });
});

test("the gate's runs before the tool's, and each gets a copy and the tool's name", () => {
  const input = Object.freeze({ paths: Object.freeze([]) });
  const adding =
    (word) =>
    (args, { toolName }) => {
      args.paths.push(`${word} ${toolName}`);
      return args;
    };
  const gate = createGate({ tool: { schema, prepare: adding("own") } }, { prepare: adding("gate") });
  expect(gate.checkSync({ name: "tool", arguments: input }).args).toEqual({
    paths: ["gate tool", "own tool"],
  });
});

test("it never sees a cut or unreadable call", () => {
  const prepare = vi.fn(dropFiller);
  expect(outcome(check(prepare, '{"id":"a'))).toBe("truncated");
  expect(outcome(check(prepare, '{"id":"a"}', { finishReason: "length" }))).toBe("truncated");
  expect(outcome(check(prepare, '{"id" 1}'))).toBe("syntax");
  expect(prepare).not.toHaveBeenCalled();
});

test.each([[() => {}], [() => null], [() => []], [async (args) => args]])(
  "nothing runs after %s",
  (prepare) => {
    expect(() => check(prepare, "{}")).toThrow(TypeError);
  },
);

test("what it gives is checked as any input is", () => {
  expect(outcome(check(() => JSON.parse('{"__proto__":{}}'), "{}"))).toBe("unsafe-key");
  expect(outcome(check(() => ({ id: "a</tool_call>" }), "{}"))).toBe("ambiguous");
});

const rename = ({ key, ...args }) => ({ ...args, id: key });
test.each([
  [dropFiller, '{"id":12345678901234567891}', { id: "12345678901234567891" }],
  [dropFiller, '{"paths":[12345678901234567891]}', { paths: ["12345678901234567891"] }],
  [dropFiller, '{"id":3.0}', "schema"],
  [dropFiller, '{"count":12345678901234567891}', "imprecise-number"],
  [({ id }) => ({ id: String(id) }), '{"id":12345678901234567891}', "imprecise-number"],
  [rename, '{"key":12345678901234567891}', "imprecise-number"],
  [rename, '{"key":3.0}', "schema"],
  [rename, '{"key":31}', { id: "31" }],
])("it loses no digits, %#", (prepare, input, expected) => {
  expect(outcome(check(prepare, input))).toEqual(expected);
});

test("no stream stops early at a key that it might drop", async () => {
  const pieces = ['{"_placeholder":true,', '"id":"a"}'];
  const chunks = [
    ...pieces.map((text) => ({
      delta: { tool_calls: [{ index: 0, id: "1", function: { name: "tool", arguments: text } }] },
    })),
    { delta: {}, finish_reason: "tool_calls" },
  ].map((choice) => ({ choices: [{ index: 0, ...choice }] }));
  const stopsEarly = async (options) =>
    (await chat.readStream(chunks, { gate: createGate({ tool: schema }, options) })).stoppedEarly;
  expect(await stopsEarly({})).toBe(true);
  expect(await stopsEarly({ prepare: dropFiller })).toBeFalsy();
});
