import { createGate } from "toolgate";
import { chat, responses } from "toolgate/openai";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { array, integer, object, string } from "../support/checks.js";
import { loopback } from "../support/loopback.js";
import { play } from "./exchange.js";
import { acceptTools, definitionsOf } from "./wires/definitions.js";
import { wires } from "./wires/index.js";

const tree = z.object({
  name: z.string(),
  get children() {
    return z.array(tree);
  },
});

const AWKWARD = {
  union: z.discriminatedUnion("kind", [
    z.object({ kind: z.literal("wait"), seconds: z.int() }),
    z.object({ kind: z.literal("type"), text: z.string() }),
  ]),
  referred: z.object({ id: z.string() }).meta({ id: "Referred" }),
  record: z.record(z.string(), z.string()),
  bare: { type: "object" },
  tuple: z.object({ point: z.tuple([z.number(), z.string()]) }),
  old_tuple: {
    $schema: "http://json-schema.org/draft-07/schema#",
    ...object({ point: array([integer, string], { additionalItems: false }) }),
  },
  list: object({ any: { type: "array" }, anything: true }, { required: ["any", "undeclared"] }),
  json: z.object({ value: z.json() }),
  emoji: z.object({ icon: z.emoji(), mail: z.email() }).describe("Sets the icon."),
  tree,
  bounded: object({ n: { type: "number", minimum: 0, exclusiveMinimum: true } }),
  shared: {
    ...object({ mode: { $ref: "#/$defs/mode" } }),
    $defs: { mode: { oneOf: [{ const: "fast" }, { const: "safe" }] } },
  },
};

/** Sends a gate's tools through the real SDK, to a server that checks them and calls the first. */
async function offer(wire, gate, text = "{}") {
  let tools = [];
  const { url } = await loopback((body) => {
    tools = acceptTools(wire, body);
    return wire.whole({
      calls: [{ id: "call_1", name: tools[0].name, text }],
      reason: wire.reasons.calls,
      tokens: 7,
    });
  });
  const turn = wire.adapter.read(await wire.ask(url, [wire.user("Go.")], wire.adapter.tools(gate), false));
  return { tools, turn };
}

describe.each(wires)("$name", (wire) => {
  const hasStrictForm = ["chat", "responses", "messages", "converse"].includes(wire.name);

  test.each([false, true])("accepts awkward schemas (strict: %s)", async (strict) => {
    const { tools } = await offer(wire, createGate(AWKWARD, { strict }));
    const byName = Object.fromEntries(tools.map((tool) => [tool.name, tool]));
    expect(Object.keys(byName)).toEqual(Object.keys(AWKWARD));
    expect(Object.keys(byName.union.schema.properties)).toEqual(["kind", "seconds", "text"]);
    expect(byName.union.description).toMatch(/wait.*seconds.*type.*text/);
    expect(byName.referred.schema).toMatchObject({ properties: { id: string }, required: ["id"] });
    expect(byName.emoji.description).toBe("Sets the icon.");
    expect(JSON.stringify(byName.shared.schema)).toMatch(/fast.*safe/);
    expect([byName.referred.strict ?? false, byName.record.strict ?? false]).toEqual([
      strict && hasStrictForm,
      false,
    ]);
  });

  test("the gate still enforces what the definition leaves out", async () => {
    const using = createGate({ tuple: AWKWARD.tuple });
    const { turn } = await offer(wire, using, '{"point":["a",1]}');
    expect((await play(wire.adapter, turn, { using })).ran).toEqual([]);
  });

  test.each(["files/read", `${"long_".repeat(30)}name`, "1 é"])(
    "a call to the advertised name of %s reaches the tool",
    async (name) => {
      const using = createGate({ [name]: object({}), [name.replace(/[/ ]|name/, "_")]: object({}) });
      const { turn, tools } = await offer(wire, using);
      const { ran, replies } = await play(wire.adapter, turn, { using });
      expect(ran).toEqual([[name, {}]]);
      expect(tools[0].name).not.toBe(tools[1].name);
      expect(JSON.stringify(replies)).toContain(`"name":"${tools[0].name}"`);
    },
  );

  test.runIf(hasStrictForm)("a handler gets the same arguments, strict or not", async () => {
    const tools = {
      find: z.object({
        text: z.string(),
        limit: z.int().default(5),
        in: z.object({ folder: z.string().optional() }).optional(),
      }),
    };
    const ranWith = async (using, text) =>
      (await play(wire.adapter, (await offer(wire, using, text)).turn, { using })).ran;
    const loose = await ranWith(createGate(tools), '{"text":"a","in":{}}');
    expect(loose).toEqual([["find", { text: "a", limit: 5, in: {} }]]);
    expect(
      await ranWith(createGate(tools, { strict: true }), '{"text":"a","limit":null,"in":{"folder":null}}'),
    ).toEqual(loose);
  });
});

test("what is dropped goes into the description", () => {
  const [{ schema }] = definitionsOf(wires[0], createGate({ emoji: AWKWARD.emoji }));
  expect(schema.properties.icon.description).toContain("Extended_Pictographic");
});

test("Anthropic gets no more strict tools than it takes", () => {
  const tools = Object.fromEntries(
    Array.from({ length: 30 }, (_, index) => [`tool_${index}`, object({ a: string }, { required: ["a"] })]),
  );
  const definitions = definitionsOf(
    wires.find(({ name }) => name === "messages"),
    createGate(tools, { strict: true }),
  );
  expect(definitions.filter(({ strict }) => strict)).toHaveLength(20);
});

test("chat renames only when asked", () => {
  const gate = createGate({ "files.read": object({}) });
  const [kept, renamed] = [undefined, { renameTools: true }].map(
    (options) => chat.tools(gate, options)[0].function.name,
  );
  expect([kept, renamed]).toEqual(["files.read", expect.stringMatching(/^files_read_\w+$/)]);
  expect(gate.checkSync({ name: renamed })).toMatchObject({ action: "run", name: "files.read", repairs: [] });
});

test("an inner object that lists no keys takes any, so its tool is not advertised as strict", () => {
  const strictOf = (schema) => responses.tools(createGate({ schema }, { strict: true }))[0].strict;
  const empty = { type: "object", properties: {} };
  expect(strictOf({ type: "object", properties: { options: empty }, required: ["options"] })).toBe(false);
  expect(strictOf(empty)).toBe(true);
});

test("an enum is advertised with a type, and keeps every value", () => {
  const properties = {
    level: { enum: [1, 2, 3] },
    size: { enum: ["auto", 1.5, null], description: "Width." },
  };
  expect(
    chat.tools(createGate({ tool: { type: "object", properties } }))[0].function.parameters.properties,
  ).toEqual({
    level: { type: "number", enum: [1, 2, 3] },
    size: {
      description: "Width.",
      anyOf: [
        { type: "string", enum: ["auto"] },
        { type: "number", enum: [1.5] },
        { type: "null", enum: [null] },
      ],
    },
  });
});
