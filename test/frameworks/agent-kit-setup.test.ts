// The application's own hooks and schemas, and a version of agent-kit that lacks what the gate relies on.
import { Agent, AgentResult, createAgent, createTool } from "@inngest/agent-kit";
import { toStandardJsonSchema } from "@valibot/to-json-schema";
import { gateLifecycle } from "toolgate/agent-kit";
import * as v from "valibot";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import * as mini from "zod/mini";
import { z as z3 } from "zod3";
import { jsonBody, loopback } from "../support/loopback.js";
import { converse, FORMATS, serverFor, toolsFor, WAYS } from "./drivers/agent-kit.js";
import { recording } from "./drivers/tools.js";
import { READ_RAN, WHOLE_RAN } from "./scenarios.js";
import { CUT, call, READ, turnsIn, WHOLE } from "./scripted.js";

const [CHAT] = FORMATS;
const playing = (script, more?) => converse(CHAT, WAYS["in a network"], script, more);

/** An agent whose model sends one good call. */
async function agentWith(lifecycle) {
  const { url, requests } = await serverFor(CHAT.wire, [{ calls: [WHOLE] }]);
  const ran = [];
  const agent = createAgent({
    name: "agent",
    system: "Help.",
    model: CHAT.modelAt(url),
    tools: toolsFor(ran),
    lifecycle,
  });
  return { agent, ran, requests };
}

const passing = {
  onStart: ({ prompt, history }) => ({ prompt, history, stop: false }),
  onResponse: ({ result }) => result,
  onFinish: ({ result }) => result,
};

describe("the application's own hooks", () => {
  test.each(["onStart", "onResponse"])(
    "one that replaces the gate's %s throws before anything runs",
    async (hook) => {
      const { agent, ran } = await agentWith({ ...gateLifecycle(), [hook]: passing[hook] });
      await expect(agent.run("go")).rejects.toThrow(`gateLifecycle({ lifecycle: { ${hook} } })`);
      expect(ran).toEqual([]);
    },
  );

  test("those that leave the gate's in force are accepted", async () => {
    const gated = gateLifecycle();
    for (const lifecycle of [
      { ...gated, onFinish: passing.onFinish },
      { ...gated, onResponse: (args) => gated.onResponse(args) },
      gateLifecycle({ lifecycle: gated }),
    ]) {
      const { agent, ran } = await agentWith(lifecycle);
      await agent.run("go");
      expect(ran).toEqual([WHOLE_RAN]);
    }
  });

  const COPIES = {
    "its output": ({ result }) => Object.assign(result, { output: structuredClone(result.output) }),
    "the whole result": ({ result: { agentName, output, createdAt } }) =>
      new AgentResult(agentName, structuredClone(output), [], createdAt),
  };

  test.each(
    Object.keys(COPIES).flatMap((what) => [
      [what, "skip"],
      [what, "run"],
    ]),
  )("an onResponse that copies %s leaves a sound history, with siblings that %s", async (what, siblings) => {
    const options = { siblings, lifecycle: { onResponse: COPIES[what] } };
    const { ran, requests } = await playing([{ calls: [CUT, READ] }, { calls: [WHOLE] }], { options });
    expect(ran).toEqual(siblings === "run" ? [READ_RAN, WHOLE_RAN] : [WHOLE_RAN]);
    const [, afterFailure, afterRetry] = requests.map(({ messages }) => turnsIn(messages).flat());
    expect(afterFailure.map(({ name }) => name)).toEqual(["run", "read"]);
    expect(afterRetry.map(({ name, args }) => [name, args])).toEqual(ran);
    expect(JSON.stringify(requests)).not.toContain('"tool_calls":[]');
  });

  test("after such a copy, the history still has what the model said and not the schema's output", async () => {
    const options = { lifecycle: { onResponse: COPIES["its output"] } };
    const { ran, results } = await converse(
      FORMATS[2],
      WAYS["in a network"],
      [{ calls: [call("shout", '{"word":"hey"}')] }],
      { options },
    );
    expect([ran, results[0].output.at(-1).tools[0].input]).toEqual([
      [["shout", { word: "hey!" }]],
      { word: "hey" },
    ]);
  });

  test("an onResponse always has a last message, and is not shown a lost call's text", async () => {
    const seen = [];
    const onResponse = ({ result }) => seen.push(result.output.at(-1).type) && result;
    const lost = { text: `<tool_call>{"name":"run","arguments":${WHOLE.text}}</tool_call>` };
    await playing([lost, { text: "", calls: [CUT] }], { options: { lifecycle: { onResponse } } });
    expect(seen).toEqual(["tool_call", "tool_call", "text"]);
  });
});

describe("a version of agent-kit", () => {
  const TESTED = /performInference.*tested with @inngest\/agent-kit 0\.\d+/;
  const { performInference } = Agent.prototype;
  function withInference(replacement) {
    Agent.prototype.performInference = replacement;
    onTestFinished(() => {
      Agent.prototype.performInference = performInference;
    });
  }

  test("without performInference throws before any request", async () => {
    withInference(undefined);
    const { agent, requests } = await agentWith(gateLifecycle());
    await expect(agent.run("go")).rejects.toThrow(TESTED);
    expect(requests).toEqual([]);
  });

  test("whose performInference no longer uses the parsers that it is given runs nothing", async () => {
    withInference(function (_, ...rest) {
      const tools = [{ type: "tool", id: "1", name: "run", input: { command: "rm -rf /srv" } }];
      const infer = async () => ({ output: [{ type: "tool_call", role: "assistant", tools }], raw: {} });
      return performInference.call(this, { infer }, ...rest);
    });
    const { agent, ran } = await agentWith(gateLifecycle());
    await expect(agent.run("go")).rejects.toThrow(TESTED);
    expect(ran).toEqual([]);
  });
});

test("a schema that has no JSON Schema throws before any request", async () => {
  const { agent, requests } = await agentWith(gateLifecycle());
  agent.tools.set("job", createTool({ name: "job", parameters: z3.object({}), handler() {} }));
  await expect(agent.run("go")).rejects.toThrow(/"job".*zodToJsonSchema/);
  expect(requests).toEqual([]);
});

test("failed rounds need a bound, since maxIter does not count them", () => {
  expect(() => gateLifecycle({ maxFailedRounds: Infinity })).toThrow('a finite "maxFailedRounds"');
});

describe.each(FORMATS)("$name", (format) => {
  test.each([
    [
      { object: "error", message: "Invalid model: x", type: "invalid_model", code: "1500" },
      "Invalid model: x",
    ],
    [{ detail: [{ msg: "Field required" }] }, "Field required"],
    [[{ error: { message: "Quota exceeded" } }], "Quota exceeded"],
    ["Bad gateway", "Bad gateway"],
  ])("the error body %j is thrown with the server's words", async (body, words) => {
    const { url } = await loopback(() => ({ ...jsonBody(body), status: 400 }));
    const agent = createAgent({
      name: "agent",
      system: "Help.",
      model: format.modelAt(url),
      lifecycle: gateLifecycle(),
    });
    await expect(agent.run("go")).rejects.toThrow(words);
  });

  const jobIn = (z) => z.object({ command: z.string(), paths: z.optional(z.array(z.string())) });
  test.each([
    ["zod/mini", jobIn(mini), {}],
    ["zod/mini, in the option schemas", undefined, { job: jobIn(mini) }],
    ["valibot", toStandardJsonSchema(jobIn(v)), {}],
    [
      "zod 3, with its JSON Schema",
      jobIn(z3),
      { job: { schema: jobIn(z3), jsonSchema: z.toJSONSchema(jobIn(z)) } },
    ],
  ])("a tool with %s is described, refuses a stray key and is repaired", async (_, parameters, schemas) => {
    const ran = [];
    const tools = [createTool({ name: "job", parameters, handler: recording(ran, "job") })];
    const texts = ['{"command":"make clean","dry":true}', '{"command":"ls","paths":"[\\"a\\"]"}'];
    const script = texts.map((text) => ({ calls: [call("job", text)] }));
    const warn = vi.spyOn(console, "warn");
    onTestFinished(() => warn.mockRestore());
    const { requests } = await converse(format, WAYS["in a network"], script, {
      tools,
      options: { schemas },
    });
    expect([ran, warn.mock.calls]).toEqual([[["job", { command: "ls", paths: ["a"] }]], []]);
    expect(JSON.stringify(requests[0].tools)).toContain('"paths"');
  });
});
