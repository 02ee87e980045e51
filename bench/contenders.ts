import { parseToolCallArguments } from "@earendil-works/pi-ai/utils/json-parse";
import { validateToolArguments } from "@earendil-works/pi-ai/utils/validation";
import { AIMessageChunk } from "@langchain/core/messages";
import { LlmJson, LlmSchemaConverter, OpenApiConverter } from "@typia/utils";
import { parseToolCall } from "ai/internal";
import { Ajv2020 } from "ajv/dist/2020.js";
import { jsonrepair } from "jsonrepair";
import { createGate, narrowRepairs } from "../dist/index.js";
import { lenient } from "../dist/lenient.js";
import { jsonTools } from "../test/support/fixtures.js";
import { zodTools } from "../test/support/zod-tools.js";

/** `check` is what is timed. `args` gives the arguments that its result would run with, or nothing. */
export interface Contender {
  name: string;
  check(tool: string, text: string): unknown;
  args(result): unknown;
}

const mapTools = (tools, convert) =>
  Object.fromEntries(Object.entries(tools).map(([name, schema]) => [name, convert(schema, name)]));

/** For a library that refuses by throwing. */
const catching = (name, check): Contender => ({
  name,
  check(tool, text) {
    try {
      return check(tool, text);
    } catch {
      return undefined;
    }
  },
  args: (result) => result,
});

function toolgate(name, tools, options?): Contender {
  const gate = createGate(tools, options);
  return {
    name,
    check: (tool, text) => gate.check({ name: tool, arguments: text }),
    args: ({ args }) => args,
  };
}

// The AI SDK and LangChain get zod tools, as most of their users write. The AI SDK enforces no plain JSON Schema.
function aiSdk(): Contender {
  const tools = mapTools(zodTools, (inputSchema) => ({ inputSchema }));
  return {
    name: "AI SDK",
    check: (toolName, input) =>
      parseToolCall({
        toolCall: { type: "tool-call", toolCallId: "1", toolName, input },
        tools,
        messages: [],
      }),
    args: ({ invalid, input }) => (invalid ? undefined : input),
  };
}

function langChain(): Contender {
  return catching("LangChain, streamed", (name, args) => {
    const chunk = new AIMessageChunk({ content: "", tool_call_chunks: [{ id: "1", index: 0, name, args }] });
    return zodTools[name].parse(chunk.tool_calls[0].args);
  });
}

function piAi(): Contender {
  const tools = mapTools(jsonTools, (parameters, name) => ({ name, description: "", parameters }));
  return catching("pi-ai", (name, text) =>
    validateToolArguments(tools[name], { type: "toolCall", id: "1", name, ...parseToolCallArguments(text) }),
  );
}

function typia(): Contender {
  const tools = mapTools(jsonTools, (original) => {
    const { $defs = {}, ...schema } = JSON.parse(
      JSON.stringify(original).replaceAll("#/$defs/", "#/components/schemas/"),
    );
    const components = { schemas: $defs };
    const { value: parameters, error } = LlmSchemaConverter.parameters({
      components: OpenApiConverter.upgradeComponents(components),
      schema: OpenApiConverter.upgradeSchema({ components, schema }),
    });
    if (error) throw new Error(JSON.stringify(error));
    return LlmJson.structuredOutput(parameters);
  });
  return catching("typia", (name, text) => {
    const parsed = tools[name].parse(text);
    return parsed.success && tools[name].validate(parsed.data).success ? parsed.data : undefined;
  });
}

function jsonrepairAndAjv(): Contender {
  const ajv = new Ajv2020({ strict: false });
  const validators = mapTools(jsonTools, (schema) => ajv.compile(schema));
  const parse = (text) => {
    try {
      return JSON.parse(text);
    } catch {
      return JSON.parse(jsonrepair(text));
    }
  };
  return catching("jsonrepair + ajv", (name, text) => {
    const value = parse(text);
    return validators[name](value) ? value : undefined;
  });
}

export const withJsonSchema = toolgate("toolgate", jsonTools);
export const unscreened = toolgate("toolgate, no screens", jsonTools, { screens: [] });
export const withZod = toolgate("toolgate, zod", zodTools);
export const narrow = toolgate("toolgate, narrow", jsonTools, { repairs: narrowRepairs });
export const presets = [
  withJsonSchema,
  narrow,
  toolgate("toolgate, lenient", jsonTools, { fallback: lenient }),
];
export const peers = [aiSdk(), piAi(), typia(), langChain(), jsonrepairAndAjv()];

export const argsOf = async (contender: Contender, tool, text) =>
  contender.args(await contender.check(tool, text));
