// The gate beside the AI SDK's other settings, kinds of tool and kinds of model.

import { createOpenAI } from "@ai-sdk/openai";
import * as ai7 from "ai";
import { createOpenAICompatible as provider5 } from "openai-compatible5";
import { gateAiSdk } from "toolgate/ai-sdk";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { chatWire } from "../providers/wires/chat.js";
import { jsonBody, loopback } from "../support/loopback.js";
import { aiSdks } from "./drivers/ai-sdk.js";
import { answerSchema, recording } from "./drivers/tools.js";
import { READ_RAN, WHOLE_RAN } from "./scenarios.js";
import { CUT_TURN, call, READ, scriptedModel, turnAt, WHOLE } from "./scripted.js";

describe.each(aiSdks.flatMap((sdk) => ["generateText", "streamText"].map((method) => ({ ...sdk, method }))))(
  "AI SDK $version, $method",
  ({ ai, modelAt, toolsFor, method }) => {
    async function converse(script, { makeModel = modelAt, stopWhen = ai.stepCountIs(9), ...more } = {}) {
      const server = await scriptedModel({ go: script });
      const ran = [];
      const gated = gateAiSdk({ model: makeModel(server.url), tools: toolsFor(ran), stopWhen });
      const result = await ai[method]({ ...gated, prompt: "go", ...more });
      return { server, ran, result, text: await result.text };
    }

    /** The scripted model takes only objects back, so these calls go to a server that checks nothing. */
    const callWith = (inputSchema, ...texts) => callUnder({}, inputSchema, ...texts);

    async function callUnder(options, inputSchema, ...texts) {
      const script = texts.map((text) => ({ calls: [call("own", text)] }));
      const { url, requests } = await loopback((body, index) =>
        chatWire[body.stream ? "streamed" : "whole"](turnAt(script, index)),
      );
      const ran = [];
      const tools = { own: ai.tool({ inputSchema, execute: recording(ran, "own") }) };
      await (
        await ai[method]({
          ...gateAiSdk({ model: modelAt(url), tools, stopWhen: ai.stepCountIs(9) }, options),
          prompt: "go",
        })
      ).text;
      return { inputs: ran.map(([, input]) => input), feedback: requests[1].messages.at(-1).content };
    }

    test("a tool whose input is no object runs on what prepare gave, which is what was checked", async () => {
      const prepare = ({ value }) => ({ value: value.filter((path) => path !== "/") });
      const { inputs } = await callUnder({ prepare }, z.array(z.string()), '["/", "a.txt"]');
      expect(inputs).toEqual([["a.txt"]]);
    });

    test("hasToolCall waits for a call that ran", async () => {
      const { ran, server } = await converse([CUT_TURN, { calls: [READ] }, { calls: [WHOLE] }], {
        stopWhen: ai.hasToolCall("read"),
      });
      expect([ran, server.counts.go]).toEqual([[READ_RAN], 2]);
    });

    test.each([
      ["required", () => ({ toolChoice: "required" })],
      ["one tool", () => ({ toolChoice: { type: "tool", toolName: "run" } })],
      ["output", () => ({ output: ai.Output.object({ schema: answerSchema }) })],
    ])("the stop gives its notice under %s", async (_, settings) => {
      const { text, ran, server } = await converse(Array(9).fill(CUT_TURN), settings());
      expect([text, ran, server.counts.go]).toEqual([expect.stringMatching(/^Stopped: /), [], 3]);
    });

    test.runIf(method === "streamText")("a chat shows the notice once", async () => {
      const { result } = await converse(Array(9).fill(CUT_TURN));
      let message = {};
      for await (message of ai.readUIMessageStream({ stream: result.toUIMessageStream() }));
      const shown = message.parts.map(({ text, errorText }) => text ?? errorText);
      expect(shown.join().match(/Stopped: /g)).toHaveLength(1);
    });

    test("cut text for a tool that takes a string is not closed", async () => {
      expect(await callWith(z.string(), '"rm -rf /srv', '"ls"')).toEqual({
        inputs: ["ls"],
        feedback: expect.stringContaining("cut off"),
      });
    });

    test("a tool that takes an array is checked", async () => {
      expect(await callWith(z.array(z.number()), '[1,"a"]', "[1,2", "[1,2,]")).toEqual({
        inputs: [[1, 2]],
        feedback: expect.stringContaining('"[1]": expected a number'),
      });
    });

    test("a model of specification v2 is checked", async () => {
      const makeModel = (baseURL) => provider5({ name: "loopback", baseURL, apiKey: "dummy" })("scripted");
      const { ran, text } = await converse([CUT_TURN, { calls: [WHOLE] }, ...Array(9).fill(CUT_TURN)], {
        makeModel,
      });
      expect([ran, text]).toEqual([[WHOLE_RAN], expect.stringMatching(/^Stopped: /)]);
    });
  },
);

describe("OpenAI's built-in tools", () => {
  const cut = { type: "function_call", id: "fc_1", call_id: "call_1", name: "run", arguments: "{" };
  const item = (type, more) => ({ type, id: "item_1", call_id: "own_1", status: "completed", ...more });

  async function converse(name, ...output) {
    const usage = { input_tokens: 1, output_tokens: 1 };
    const { url, requests } = await loopback((_, index) =>
      jsonBody({ id: "resp", created_at: 0, model: "scripted", output: index ? [] : output, usage }),
    );
    const openai = createOpenAI({ baseURL: url, apiKey: "dummy" });
    const ran = [];
    const execute = (input) => ({ output: `${ran.push(input)}` });
    const tools = {
      [output[0].type.replace("_call", "")]: openai.tools[name]({ execute }),
      run: ai7.tool({ inputSchema: z.object({}), execute }),
    };
    await ai7.generateText({
      ...gateAiSdk({ model: openai.responses("scripted"), tools, stopWhen: ai7.stepCountIs(2) }),
      prompt: "go",
    });
    return {
      ran,
      answer: requests[1].input.find(({ type, call_id }) => call_id === "own_1" && type.endsWith("_output")),
    };
  }

  test("a local shell call with timeout_ms runs", async () => {
    const { ran } = await converse(
      "localShell",
      item("local_shell_call", { action: { type: "exec", command: ["ls"], timeout_ms: 5, env: {} } }),
    );
    expect(ran).toMatchObject([{ action: { command: ["ls"] } }]);
  });

  test.each([
    ["localShell", item("local_shell_call", { action: { type: "exec", command: ["ls"], env: {} } })],
    ["shell", item("shell_call", { action: { commands: ["ls"] } })],
    ["applyPatch", item("apply_patch_call", { operation: { type: "delete_file", path: "a" } })],
  ])("a skipped %s call gets an output of its own type", async (name, own) => {
    const { ran, answer } = await converse(name, own, cut);
    expect([ran, answer.type]).toEqual([[], `${own.type}_output`]);
    expect(JSON.stringify(answer)).toContain("was fine");
  });
});
