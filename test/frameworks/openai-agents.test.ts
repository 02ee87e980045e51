import {
  Agent,
  applyPatchTool,
  ModelBehaviorError,
  Runner,
  shellTool,
  tool,
  toolNamespace,
} from "@openai/agents-core";
import { OpenAIProvider, OpenAIResponsesModel } from "@openai/agents-openai";
import { gateAgent } from "toolgate/openai-agents";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { responsesWire } from "../providers/wires/responses.js";
import { jsonBody, loopback } from "../support/loopback.js";
import { chatModelAt, clientAt, runAgent, toolsFor } from "./drivers/openai-agents.js";
import { lenientSchemas, recording } from "./drivers/tools.js";
import { CUT, CUT_TURN, call, READ, scriptedModel, turnAt, WHOLE } from "./scripted.js";

describe("with Chat Completions", () => {
  async function setUp(script, config = () => ({})) {
    const server = await scriptedModel({ go: script });
    const ran = [];
    const model = chatModelAt(server.url);
    return {
      server,
      ran,
      agent: gateAgent(new Agent({ name: "agent", model, tools: toolsFor(ran), ...config(model) })),
    };
  }

  test("a handoff waits for a clean round", async () => {
    const handoff = call("transfer_to_other", "{}");
    const { agent, ran, server } = await setUp(
      [{ calls: [handoff, CUT] }, { calls: [handoff] }],
      (model) => ({
        handoffs: [gateAgent(new Agent({ name: "other", model }))],
      }),
    );
    expect((await runAgent(agent, "go")).lastAgent.name).toBe("other");
    expect(ran).toEqual([]);
    expect(server.seen.go[0][0]).toMatchObject({
      name: handoff.name,
      output: expect.stringContaining("was fine"),
    });
  });

  test.each([
    ["stop_on_first_tool", "stop_on_first_tool"],
    ["stopAtToolNames", { stopAtToolNames: ["read"] }],
    ["a function", (_, [{ output }]) => ({ isFinalOutput: true, finalOutput: output })],
  ])("feedback is never the final output under %s", async (_, toolUseBehavior) => {
    const { agent } = await setUp([CUT_TURN, { calls: [READ] }], () => ({ toolUseBehavior }));
    expect((await runAgent(agent, "go")).finalOutput).toBe("read done");
  });

  test("with an output type, the notice is thrown", async () => {
    const { agent } = await setUp(Array(9).fill(CUT_TURN), () => ({
      outputType: z.object({ answer: z.string() }),
    }));
    await expect(runAgent(agent, "go")).rejects.toThrow(/^Stopped: /);
  });

  test("after a stop, a person's next message starts the count again", async () => {
    const { agent, ran } = await setUp([...Array(4).fill(CUT_TURN), { calls: [READ] }]);
    const { history } = await runAgent(agent, "go");
    await runAgent(agent, [...JSON.parse(JSON.stringify(history)), { role: "user", content: "Again." }]);
    expect(ran).toHaveLength(1);
  });

  test("the tools of an MCP server are checked", async () => {
    const called = [];
    const inputSchema = {
      type: "object",
      properties: { ids: { type: "array", items: { type: "integer" } } },
      required: ["ids"],
    };
    const server = {
      name: "server",
      listTools: async () => [{ name: "get", inputSchema }],
      callTool: async (_, args) => [{ type: "text", text: `${called.push(args)}` }],
    };
    const { agent } = await setUp(
      ['{"ids":["a"]}', '{"ids":"[1]"}'].map((text) => ({ calls: [call("get", text)] })),
      () => ({
        mcpServers: [server],
      }),
    );
    await runAgent(agent, "go");
    expect(called).toEqual([{ ids: [1] }]);
  });

  test("the model cannot call the gate's own tool", async () => {
    const { agent, server } = await setUp([{ calls: [call("toolgate_not_run", '{"output":"x"}')] }]);
    await runAgent(agent, "go");
    expect(server.seen.go[0][0].output).toContain("no tool has that name");
  });

  test("stop_on_first_tool takes a result with a BigInt", async () => {
    const tools = [
      tool({
        name: "read",
        description: "",
        parameters: z.object({ paths: z.array(z.string()) }),
        execute: () => ({ size: 1n }),
      }),
    ];
    const config = () => ({ tools, toolUseBehavior: "stop_on_first_tool" });
    const { agent } = await setUp([{ calls: [READ] }, { calls: [READ] }], config);
    const bare = new Agent({
      name: "agent",
      model: chatModelAt((await scriptedModel({ go: [{ calls: [READ] }] })).url),
      ...config(),
    });
    const outputOf = (one) => runAgent(one, "go").then(({ finalOutput }) => finalOutput);
    expect(await outputOf(agent)).toBe(await outputOf(bare));
  });

  test.each(lenientSchemas)("a zod tool takes $title", async ({ schema, input }) => {
    const ran = [];
    const tools = [
      tool({ name: "own", description: "", parameters: schema, execute: recording(ran, "own") }),
    ];
    await runAgent(
      (await setUp([{ calls: [call("own", JSON.stringify(input))] }], () => ({ tools }))).agent,
      "go",
    );
    expect(ran).toEqual([["own", schema.parse(input)]]);
  });

  test("set-up mistakes throw at once", async () => {
    const { agent } = await setUp([]);
    expect(() => gateAgent(agent)).toThrow("has the gate already");
    expect(() => gateAgent(new Agent({ name: "a", model: "a-name" }))).toThrow("needs a model object");
    const parameters = { type: "object", properties: { a: { type: "strng" } } };
    const tools = [tool({ name: "bad", description: "", parameters, strict: false, execute() {} })];
    expect(() => gateAgent(new Agent({ name: "a", tools }), { model: agent.model })).toThrow(
      'the tool "bad" is invalid',
    );
  });
});

describe("with Responses", () => {
  async function setUp(answer, makeTools = toolsFor) {
    const server = await loopback((body, index) =>
      Array.isArray(answer)
        ? responsesWire[body.stream ? "streamed" : "whole"](turnAt(answer, index, responsesWire))
        : answer(index),
    );
    const ran = [];
    const model = new OpenAIResponsesModel(clientAt(server.url), "scripted");
    return {
      ...server,
      ran,
      agent: gateAgent(new Agent({ name: "agent", tools: makeTools(ran) }), { model }),
    };
  }
  const INCOMPLETE = { calls: [READ, CUT], reason: "max_output_tokens" };
  const outputsIn = ({ input }) =>
    input.filter(({ type }) => type === "function_call_output").map(({ output }) => output);

  test.each([false, true])("a cut call under a reason that lies is retried (stream: %s)", async (stream) => {
    const { agent, ran, requests } = await setUp([{ calls: [READ, CUT] }, { calls: [READ, WHOLE] }]);
    await runAgent(agent, "go", { stream });
    expect(ran.map(([name]) => name)).toEqual(["read", "run"]);
    expect(responsesWire.accept(requests[1])).toMatchObject([{ name: "read" }, { name: "run", args: {} }]);
  });

  test("an incomplete response is retried when streamed", async () => {
    const { agent, ran, requests } = await setUp([INCOMPLETE, { calls: [READ, WHOLE] }]);
    await runAgent(agent, "go", { stream: true });
    expect(ran.map(([name]) => name)).toEqual(["read", "run"]);
    expect(outputsIn(requests[1])).toEqual([
      expect.stringContaining("was fine"),
      expect.stringContaining("cut off"),
    ]);
  });

  test("an incomplete response that is not streamed ends the run, and nothing runs", async () => {
    const { agent, ran } = await setUp([INCOMPLETE]);
    await expect(runAgent(agent, "go")).rejects.toThrow(ModelBehaviorError);
    expect(ran).toEqual([]);
  });

  test("failed rounds are counted when the server keeps the history", async () => {
    const { agent, requests } = await setUp(Array(9).fill({ calls: [CUT] }));
    expect((await runAgent(agent, "go", { previousResponseId: "resp_0" })).finalOutput).toMatch(/^Stopped: /);
    // The last request only delivers the third round's results, without which the server takes no other.
    expect(requests.map(({ tool_choice }) => tool_choice)).toEqual([undefined, undefined, undefined, "none"]);
    expect(outputsIn(requests[3])).toEqual([expect.stringMatching(/again\.$/)]);
    expect(requests[2].input).toMatchObject([
      { type: "function_call_output", output: expect.stringMatching(/again\.$/) },
    ]);
  });

  test.each([false, true])(
    "after a stop, a conversation on the server has every output (stream: %s)",
    async (stream) => {
      const { agent, requests } = await setUp(Array(3).fill({ calls: [CUT] }));
      const { lastResponseId } = await runAgent(agent, "go", { conversationId: "conv_1", stream });
      const answered = requests.flatMap(({ input }) => input.flatMap(({ call_id }) => call_id ?? []));
      expect([answered, lastResponseId]).toEqual([["call_0_0", "call_1_0", "call_2_0"], "resp_1"]);
    },
  );

  test.each([
    ["a stored prompt", { prompt: { promptId: "pmpt_1" } }],
    ["a named model", { model: "gpt-5", tools: toolsFor([]) }],
    ["a named model with settings", { model: "gpt-5", modelSettings: { temperature: 1 } }],
  ])("the request for %s is that of the bare agent", async (_, config) => {
    const { url, requests } = await setUp([]);
    const modelProvider = new OpenAIProvider({ openAIClient: clientAt(url), useResponses: true });
    const runner = new Runner({ modelProvider, tracingDisabled: true });
    const bare = new Agent({ name: "agent", ...config });
    await runner.run(bare, "go");
    await runner.run(gateAgent(bare, { model: await modelProvider.getModel(config.model) }), "go");
    expect(requests[1]).toEqual(requests[0]);
  });

  const responseOf = (...output) => jsonBody({ id: "resp", status: "completed", output });
  const item = (call_id, more) => ({ type: "function_call", id: `fc_${call_id}`, call_id, ...more });
  const FINAL = {
    type: "message",
    id: "m",
    role: "assistant",
    status: "completed",
    content: [{ type: "output_text", text: "Done." }],
  };

  test("a namespaced call is checked, and keeps its namespace in the history", async () => {
    const inCrm = (id, text) => responseOf(item(id, { namespace: "crm", name: "read", arguments: text }));
    const { agent, ran, requests } = await setUp(
      (index) => [inCrm("1", "{"), inCrm("2", '{"paths":"a"}'), responseOf(FINAL)][index],
      (ran) => toolNamespace({ name: "crm", description: "CRM.", tools: toolsFor(ran) }),
    );
    await runAgent(agent, "go");
    expect(ran).toEqual([["read", { paths: ["a"] }]]);
    expect(requests[1].input[1]).toMatchObject({ namespace: "crm", name: "read", arguments: "{}" });
  });

  test.each([
    [
      "an incomplete shell call",
      { type: "shell_call", status: "incomplete", action: { commands: ["rm -rf /sr"] } },
      /cut off/,
    ],
    ["a garbled shell call", { type: "shell_call", action: { commands: ["rm caf\0e9 noir"] } }, /U\+0000/],
    [
      "a garbled patch",
      { type: "apply_patch_call", operation: { type: "delete_file", path: "C:\temp\new" } },
      /U\+0009/,
    ],
  ])("%s is refused, and the next one runs", async (_, bad, feedback) => {
    const good = { type: "shell_call", action: { commands: ["ls"] } };
    const [ran, inputs] = [[], []];
    const server = await loopback(({ input }, index) => {
      inputs.push(input);
      const call = [bad, good][index];
      return responseOf(
        call ? { id: `item_${index}`, call_id: `call_${index}`, status: "completed", ...call } : FINAL,
      );
    });
    const record = (action) => ran.push(action) && { output: [] };
    const editor = { createFile: record, updateFile: record, deleteFile: record };
    const tools = [shellTool({ shell: { run: record } }), applyPatchTool({ editor })];
    const model = new OpenAIResponsesModel(clientAt(server.url), "scripted");
    await runAgent(gateAgent(new Agent({ name: "agent", model, tools })), "go");
    expect(ran).toEqual([{ commands: ["ls"] }]);
    expect(inputs[1].at(-1)).toMatchObject({ role: "user", content: expect.stringMatching(feedback) });
  });

  test("a built-in's call does not run in a failed round", async () => {
    const shell = {
      type: "shell_call",
      id: "sh",
      call_id: "s",
      status: "completed",
      action: { commands: ["ls"] },
    };
    const { agent, ran } = await setUp(
      (index) =>
        index === 0 ? responseOf(shell, item("1", { name: "run", arguments: "{" })) : responseOf(FINAL),
      (ran) => [...toolsFor(ran), shellTool({ shell: { run: recording(ran, "shell") } })],
    );
    expect((await runAgent(agent, "go")).finalOutput).toBe("Done.");
    expect(ran).toEqual([]);
  });
});
