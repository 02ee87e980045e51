import { gateAiSdk } from "toolgate/ai-sdk";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { z as z3 } from "zod3";
import { chatWire } from "../providers/wires/chat.js";
import { object, string } from "../support/checks.js";
import { loopback } from "../support/loopback.js";
import { aiSdks } from "./drivers/ai-sdk.js";
import { recording } from "./drivers/tools.js";
import { CUT_TURN, call, READ, scriptedModel, turnAt, WHOLE } from "./scripted.js";

describe.each(aiSdks)("AI SDK $version", ({ ai, modelAt, toolsFor }) => {
  async function setUp(script, makeTools = toolsFor) {
    const server = await scriptedModel({ go: script });
    const ran = [];
    return {
      server,
      ran,
      settings: { model: modelAt(server.url), tools: makeTools(ran), stopWhen: ai.stepCountIs(9) },
    };
  }

  test.each(["generate", "stream"])(
    "an agent without stopWhen keeps its default, and stops with the notice: %s",
    async (method) => {
      const {
        server,
        settings: { model, tools },
      } = await setUp(Array(9).fill(CUT_TURN));
      const result = await new ai.ToolLoopAgent(gateAiSdk({ model, tools }))[method]({ prompt: "go" });
      expect(await result.text).toMatch(/^Stopped: /);
      expect(server.counts.go).toBe(3);
    },
  );

  test("the caller's stop condition still holds, and the stored error has the feedback", async () => {
    const { settings, ran } = await setUp([CUT_TURN, { calls: [READ] }]);
    const { steps } = await ai.generateText({
      ...gateAiSdk({ ...settings, stopWhen: ai.stepCountIs(1) }),
      prompt: "go",
    });
    expect([steps.length, ran]).toEqual([1, []]);
    expect(steps[0].content.at(-1)).toMatchObject({
      type: "tool-error",
      error: expect.stringContaining("it was cut off"),
    });
  });

  test("after a stop, a person's next message starts the count again", async () => {
    const { settings, ran } = await setUp([CUT_TURN, CUT_TURN, CUT_TURN, CUT_TURN, { calls: [READ] }]);
    const stopped = await ai.generateText({ ...gateAiSdk(settings), prompt: "go" });
    const added = stopped.responseMessages ?? stopped.response.messages;
    const messages = [{ role: "user", content: "go" }, ...added, { role: "user", content: "Again." }];
    await ai.generateText({ ...gateAiSdk(settings), messages });
    expect(ran).toEqual([["read", { paths: ["a.txt"] }]]);
  });

  test("a failed round survives the way through UI messages", async () => {
    const { server, settings, ran } = await setUp([CUT_TURN]);
    const result = ai.streamText({
      ...gateAiSdk({ ...settings, stopWhen: ai.stepCountIs(1) }),
      prompt: "go",
    });
    const states = [];
    for await (const state of ai.readUIMessageStream({ stream: result.toUIMessageStream() }))
      states.push(state);
    const stored = JSON.parse(
      JSON.stringify([{ role: "user", parts: [{ type: "text", text: "go" }] }, states.at(-1)]),
    );
    await ai.generateText({ ...gateAiSdk(settings), messages: await ai.convertToModelMessages(stored) });
    expect(ran).toEqual([]);
    expect(server.seen.go[0]).toMatchObject([
      { args: { paths: ["a.txt"] } },
      { output: expect.stringContaining("cut off") },
    ]);
  });

  test.each([
    ["zod 3", () => z3.object({ paths: z3.array(z3.string().min(2)) })],
    ["zodSchema", () => ai.zodSchema(z.object({ paths: z.array(z.string().min(2)) }))],
    [
      "a promise",
      () =>
        ai.jsonSchema(
          Promise.resolve(object({ paths: { type: "array", items: { ...string, minLength: 2 } } })),
        ),
    ],
    ["a lazy schema", () => () => ai.zodSchema(z.object({ paths: z.array(z.string().min(2)) }))],
  ])("a tool made with %s is coerced and validated", async (_, schemaOf) => {
    const { server, settings, ran } = await setUp(
      ['{"paths":"a"}', '{"paths":"ab"}'].map((text) => ({ calls: [call("read", text)] })),
      (ran) => ({ read: ai.tool({ inputSchema: schemaOf(), execute: recording(ran, "read") }) }),
    );
    await ai.generateText({ ...gateAiSdk(settings), prompt: "go" });
    expect(ran).toEqual([["read", { paths: ["ab"] }]]);
    expect(server.seen.go[0][0].output).toMatch(/^The call to "read" did not run.*"paths\[0\]": .*2/s);
  });

  test("a tool that is not active is unknown, and its sibling is skipped", async () => {
    const { server, settings, ran } = await setUp([{ calls: [READ, WHOLE] }]);
    await ai.generateText({ ...gateAiSdk(settings), activeTools: ["read"], prompt: "go" });
    expect(ran).toEqual([]);
    expect(server.seen.go[0][1].output).toMatch(/nearest first\): "read"\.$/);
  });

  test("a refused call does not reach a tool that the client runs", async () => {
    const { settings } = await setUp([CUT_TURN, { calls: [WHOLE] }], () => ({
      run: ai.tool({ inputSchema: z.object({ command: z.string().optional() }) }),
    }));
    const { steps } = await ai.generateText({ ...gateAiSdk(settings), prompt: "go" });
    expect(steps.flatMap(({ staticToolCalls }) => staticToolCalls).map(({ input }) => input)).toEqual([
      { command: "rm -rf /srv/x" },
    ]);
  });

  test.each(["generateText", "streamText"])(
    "%s: a malformed call that never arrived is asked for again",
    async (method) => {
      const malformed = { reason: "MALFORMED_FUNCTION_CALL" };
      const { server, settings, ran } = await setUp([
        malformed,
        { calls: [READ] },
        malformed,
        malformed,
        malformed,
      ]);
      const result = await ai[method]({ ...gateAiSdk(settings), prompt: "go" });
      expect(await result.text).toMatch(/\n\nStopped: .*malformed/);
      expect(ran).toHaveLength(1);
      expect(server.requests[1].messages.at(-1)).toEqual({
        role: "user",
        content: expect.stringContaining("malformed tool call"),
      });
      expect((await result.totalUsage).outputTokens).toBe(5 * 7);
    },
  );

  test("arguments stream live, and an abort runs nothing", async () => {
    const body = chatWire.streamed(turnAt([{ calls: [READ], isDropped: true }], 0));
    const { url } = await loopback(() => ({ ...body, ending: "hang" }));
    const ran = [];
    const controller = new AbortController();
    const gated = gateAiSdk({ model: modelAt(url), tools: toolsFor(ran) });
    let text = "";
    for await (const part of ai.streamText({ ...gated, prompt: "go", abortSignal: controller.signal })
      .fullStream) {
      if (part.type === "tool-input-delta") text += part.delta;
      if (text === READ.text) controller.abort();
    }
    expect([text, ran]).toEqual([READ.text, []]);
  });

  test("set-up mistakes throw at once", () => {
    const model = modelAt("http://127.0.0.1:1");
    const broken = { bad: ai.tool({ inputSchema: ai.jsonSchema({ type: "strng" }) }) };
    expect(() => gateAiSdk({ model, tools: broken })).toThrow('the tool "bad" is invalid');
    expect(() => gateAiSdk({ model, tools: toolsFor([]) }, { aliases: { reed: {} } })).toThrow(
      '"aliases.reed"',
    );
    expect(() => gateAiSdk({ tools: {} })).toThrow("takes a model");
  });
});
