// For each API: the two callbacks of `steps` with its real SDK, and the fields of a request that chooses one tool.
import { ConverseCommand, ConverseStreamCommand } from "@aws-sdk/client-bedrock-runtime";
import { Ollama } from "ollama";
import { converse } from "toolgate/bedrock";
import { openaiClient } from "./chat.js";
import { bedrockClient } from "./converse.js";
import { geminiClient } from "./gemini.js";
import { anthropicClient } from "./messages.js";

export const requests = {
  chat: (url, stream, model = "scripted") => ({
    build: (messages, tools, max_tokens) => ({ model, messages, tools, max_tokens, stream }),
    send: (request, signal) => openaiClient(url).chat.completions.create(request, { signal }),
    choosing: (name) => ({ tool_choice: { type: "function", function: { name } } }),
  }),
  responses: (url, stream, model = "scripted") => ({
    build: (input, tools, max_output_tokens) => ({ model, input, tools, max_output_tokens, stream }),
    send: (request, signal) => openaiClient(url).responses.create(request, { signal }),
    choosing: (name) => ({ tool_choice: { type: "function", name } }),
  }),
  messages: (url, stream, model = "scripted") => ({
    build: (messages, tools, max_tokens) => ({ model, messages, tools, max_tokens, stream }),
    send: (request, signal) => anthropicClient(url).messages.create(request, { signal }),
    choosing: (name) => ({ tool_choice: { type: "tool", name } }),
  }),
  gemini: (url, stream, model = "scripted") => ({
    build: (contents, tools, maxOutputTokens) => ({ model, contents, config: { tools, maxOutputTokens } }),
    send: (request) =>
      geminiClient(url).models[stream ? "generateContentStream" : "generateContent"](request),
    choosing: (name) => ({
      config: { toolConfig: { functionCallingConfig: { mode: "ANY", allowedFunctionNames: [name] } } },
    }),
  }),
  interactions: (url, stream, model = "scripted") => ({
    build: (input, tools, max_output_tokens) => ({
      model,
      input,
      tools,
      stream,
      generation_config: { max_output_tokens },
      automatic_continuation: false,
    }),
    send: (request, signal) => geminiClient(url).interactions.create(request, { signal, maxRetries: 0 }),
    choosing: (name) => ({
      generation_config: { tool_choice: { allowed_tools: { mode: "any", tools: [name] } } },
    }),
  }),
  converse: (url, stream, modelId = "scripted") => ({
    build: (messages, tools, maxTokens) => ({
      modelId,
      messages,
      toolConfig: { tools },
      inferenceConfig: { maxTokens },
    }),
    send: (request, abortSignal) =>
      bedrockClient(url).send(new (stream ? ConverseStreamCommand : ConverseCommand)(request), {
        abortSignal,
      }),
    choosing: (name, gate) => ({
      toolConfig: { tools: converse.tools(gate), toolChoice: { tool: { name } } },
    }),
  }),
  ollama: (host, stream, model = "scripted") => ({
    build: (messages, tools, num_predict) => ({ model, messages, tools, stream, options: { num_predict } }),
    send: (request) => new Ollama({ host }).chat(request),
  }),
};
