// The entries give the gate the JSON Schema that their framework has, so a tool is as safe in any library as in zod 4.
import { Agent, tool as agentsTool } from "@openai/agents-core";
import { toStandardJsonSchema } from "@valibot/to-json-schema";
import { createAgent, tool as langchainTool } from "langchain";
import { gateAiSdk } from "toolgate/ai-sdk";
import { gateMiddleware } from "toolgate/langchain";
import { gateGraph } from "toolgate/langgraph";
import { gateAgent } from "toolgate/openai-agents";
import * as v from "valibot";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import * as mini from "zod/mini";
import { z as z3 } from "zod3";
import { aiSdks } from "./drivers/ai-sdk.js";
import { openaiAt } from "./drivers/langchain.js";
import { chatModelAt, runAgent } from "./drivers/openai-agents.js";
import { call, scriptedModel } from "./scripted.js";

const GO = { messages: [{ role: "user", content: "go" }] };
const named = { name: "make", description: "Makes." };

/** Each runs one tool, with the gate if `isGated`. */
const frameworks = {
  ...Object.fromEntries(
    aiSdks.map(({ version, ai, modelAt }) => [
      `AI SDK ${version}`,
      ({ url, schema: inputSchema, execute, isGated, strict }) => {
        const own = {
          model: modelAt(url),
          tools: { make: { inputSchema, execute, strict } },
          stopWhen: ai.stepCountIs(5),
        };
        return ai.generateText({ ...(isGated ? gateAiSdk(own) : own), prompt: "go" });
      },
    ]),
  ),
  LangChain: ({ url, schema, execute, isGated, strict }) =>
    createAgent({
      model: openaiAt(url, { supportsStrictToolCalling: strict }),
      tools: [langchainTool(execute, { ...named, schema })],
      middleware: isGated ? [gateMiddleware()] : [],
    }).invoke(GO),
  LangGraph({ url, schema, execute, isGated, strict }) {
    const model = openaiAt(url, { supportsStrictToolCalling: strict });
    const own = { model, tools: [langchainTool(execute, { ...named, schema })] };
    return createAgent(isGated ? gateGraph(own) : own).invoke(GO);
  },
  "OpenAI Agents"({ url, schema: parameters, execute, isGated }) {
    const agent = new Agent({
      name: "agent",
      model: chatModelAt(url),
      tools: [agentsTool({ ...named, parameters, execute })],
    });
    return runAgent(isGated ? gateAgent(agent) : agent, "go");
  },
};

const inZod = (z) => z.object({ command: z.string(), targets: z.optional(z.array(z.string())) });
const libraries = {
  "zod 4": inZod(z),
  "zod 3": inZod(z3),
  "zod/mini": inZod(mini),
  valibot: toStandardJsonSchema(inZod(v)),
};

describe.each(Object.entries(frameworks))("%s", (_, run) => {
  async function ranOf(schema, calls, more = {}) {
    const { url } = await scriptedModel({
      go: calls.map((args) => ({ calls: [call("make", JSON.stringify(args))], text: "" })),
    });
    const ran = [];
    await run({ url, schema, execute: (args) => `${ran.push(args)}`, isGated: true, ...more });
    return ran;
  }

  test.each(Object.entries(libraries))(
    "%s: an undeclared key is refused, and a list in a string is repaired",
    async (_, schema) => {
      const calls = [
        { command: "make clean", dry: true },
        { command: "make", targets: '["a","b"]' },
      ];
      expect(await ranOf(schema, calls)).toEqual([{ command: "make", targets: ["a", "b"] }]);
    },
  );

  test.each([
    ["zod 4", z],
    ["zod 3", z3],
  ])("%s: z.coerce gets no value that it would misread", async (_, z) => {
    const calls = [{ force: "no" }, { force: false }];
    expect(await ranOf(z.object({ force: z.coerce.boolean() }), calls)).toEqual([{ force: false }]);
  });

  test.each([
    ["zod 4", z],
    ["zod 3", z3],
  ])("%s: a strict tool runs with its nulls", async (_, z) => {
    const schema = z.object({
      due: z.string().nullable(),
      mode: z.enum(["none", "all"]).nullish(),
      where: z.object({ depth: z.number().nullish() }),
    });
    const calls = [{ due: null, mode: null, where: { depth: null } }];
    const bare = await ranOf(schema, calls, { strict: true, isGated: false });
    expect(bare).toHaveLength(1);
    expect(await ranOf(schema, calls, { strict: true })).toEqual(bare);
  });
});

test.each(Object.entries({ "zod 4": z, "zod 3": z3 }))(
  "OpenAI Agents, %s: an optional key that the SDK made nullable takes null, even beside a choice named none",
  async (_, z) => {
    const schema = z.object({
      mode: z.enum(["none", "all"]).optional(),
      tag: z.string().optional(),
      n: z.number().default(1),
    });
    async function ranOf(isGated) {
      const texts = ['{"mode":null,"tag":null,"n":2}', '{"tag":null}'];
      const { url } = await scriptedModel({
        go: texts.map((text) => ({ calls: [call("make", text)], text: "" })),
      });
      const ran = [];
      await frameworks["OpenAI Agents"]({ url, schema, execute: (args) => `${ran.push(args)}`, isGated });
      return ran;
    }
    const bare = await ranOf(false);
    expect(bare).toHaveLength(2);
    expect(await ranOf(true)).toEqual(bare);
  },
);
