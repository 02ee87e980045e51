// Compiled, never run. Each loop has no cast, and no annotation on its callbacks.
import type Anthropic from "@anthropic-ai/sdk";
import {
  type BedrockRuntimeClient,
  ConverseCommand,
  ConverseStreamCommand,
  type ConverseStreamOutput,
  type Message,
} from "@aws-sdk/client-bedrock-runtime";
import type {
  Content,
  GenerateContentParameters,
  GenerateContentResponse,
  GoogleGenAI,
  Interactions,
} from "@google/genai";
import type { ChatResponse, Ollama, Message as OllamaMessage } from "ollama";
import type OpenAI from "openai";
import { createGate } from "toolgate";
import { messages } from "toolgate/anthropic";
import { converse } from "toolgate/bedrock";
import { gemini, interactions } from "toolgate/gemini";
import { ollama } from "toolgate/ollama";
import { chat, responses } from "toolgate/openai";
import { expectTypeOf } from "vitest";
import { z } from "zod";

const gate = createGate({ read: z.object({ path: z.string() }) });
const model = "any";
declare const stream: boolean;
declare const foreign: Content[];
declare const interactionsHistory: Interactions.Step[];
declare const chatHistory: OpenAI.ChatCompletionMessageParam[];

export async function withChat(client: OpenAI, history: OpenAI.ChatCompletionMessageParam[]) {
  for await (const step of chat.steps(
    gate,
    (tools) => ({
      model,
      messages: [{ role: "system", content: "Be brief." }, ...history],
      tools,
      tool_choice: "auto",
      stop: ["x"],
    }),
    (request, signal) => client.chat.completions.create(request, { signal }),
  )) {
    expectTypeOf(step.turn.message).toEqualTypeOf<OpenAI.ChatCompletionMessage>();
    console.log(step.round.notice ?? step.turn.text);
    history.push(
      ...(await step.run({ read: ({ path }) => path.length }, { checkpoint: (own) => history.concat(own) })),
    );
    // @ts-expect-error: the tool has no such key
    await step.run({ read: ({ file }) => file });
    // @ts-expect-error: the gate has no such tool
    await step.run({ read: () => "", write: () => "" });
    // @ts-expect-error: another provider's history
    interactionsHistory.push(...(await step.run({ read: () => "" })));
  }
  for await (const step of chat.steps(
    gate,
    (tools) => ({
      model,
      messages: [{ role: "system", content: "Be brief." }, ...history],
      tools,
      tool_choice: "auto",
      stop: ["x"],
      stream: true,
    }),
    (request, signal) => client.chat.completions.create(request, { signal }),
    {
      onEvent: (event) => expectTypeOf(event).toEqualTypeOf<OpenAI.ChatCompletionChunk>(),
    },
  )) {
    history.push(...(await step.run({ read: ({ path }) => path.length })));
  }
  chat.steps(
    gate,
    (tools) => ({
      model,
      messages: [{ role: "system", content: "Be brief." }, ...foreign],
      tools,
      tool_choice: "auto",
      stop: ["x"],
    }),
    // @ts-expect-error: another provider's history
    (request, signal) => client.chat.completions.create(request, { signal }),
  );
}

export async function withResponses(client: OpenAI, history: OpenAI.Responses.ResponseInput) {
  for await (const step of responses.steps(
    gate,
    (tools) => ({
      model,
      input: history,
      tools,
      reasoning: { effort: "low" },
      include: ["reasoning.encrypted_content"],
    }),
    (request, signal) => client.responses.create(request, { signal }),
  )) {
    expectTypeOf(step.turn.message).toEqualTypeOf<OpenAI.Responses.ResponseOutputItem[]>();
    console.log(step.round.notice ?? step.turn.text);
    history.push(
      ...(await step.run({ read: ({ path }) => path.length }, { checkpoint: (own) => history.concat(own) })),
    );
    // @ts-expect-error: the tool has no such key
    await step.run({ read: ({ file }) => file });
    // @ts-expect-error: the gate has no such tool
    await step.run({ read: () => "", write: () => "" });
    // @ts-expect-error: another provider's history
    chatHistory.push(...(await step.run({ read: () => "" })));
  }
  for await (const step of responses.steps(
    gate,
    (tools) => ({
      model,
      input: history,
      tools,
      reasoning: { effort: "low" },
      include: ["reasoning.encrypted_content"],
      stream: true,
    }),
    (request, signal) => client.responses.create(request, { signal }),
    {
      onEvent: (event) => expectTypeOf(event).toEqualTypeOf<OpenAI.Responses.ResponseStreamEvent>(),
    },
  )) {
    history.push(...(await step.run({ read: ({ path }) => path.length })));
  }
  responses.steps(
    gate,
    (tools) => ({
      model,
      input: chatHistory,
      tools,
      reasoning: { effort: "low" },
      include: ["reasoning.encrypted_content"],
    }),
    // @ts-expect-error: another provider's history
    (request, signal) => client.responses.create(request, { signal }),
  );
}

export async function withMessages(client: Anthropic, history: Anthropic.MessageParam[]) {
  for await (const step of messages.steps(
    gate,
    (tools) => ({ model, max_tokens: 9, messages: history, tools, tool_choice: { type: "auto" } }),
    (request, signal) => client.messages.create(request, { signal }),
  )) {
    expectTypeOf(step.turn.message).toEqualTypeOf<{ role: "assistant"; content: Anthropic.ContentBlock[] }>();
    console.log(step.round.notice ?? step.turn.text);
    history.push(
      ...(await step.run({ read: ({ path }) => path.length }, { checkpoint: (own) => history.concat(own) })),
    );
    // @ts-expect-error: the tool has no such key
    await step.run({ read: ({ file }) => file });
    // @ts-expect-error: the gate has no such tool
    await step.run({ read: () => "", write: () => "" });
    // @ts-expect-error: another provider's history
    chatHistory.push(...(await step.run({ read: () => "" })));
  }
  for await (const step of messages.steps(
    gate,
    (tools) => ({
      model,
      max_tokens: 9,
      messages: history,
      tools,
      tool_choice: { type: "auto" },
      stream: true,
    }),
    (request, signal) => client.messages.create(request, { signal }),
    {
      onEvent: (event) => expectTypeOf(event).toEqualTypeOf<Anthropic.RawMessageStreamEvent>(),
    },
  )) {
    history.push(...(await step.run({ read: ({ path }) => path.length })));
  }
  messages.steps(
    gate,
    (tools) => ({ model, max_tokens: 9, messages: chatHistory, tools, tool_choice: { type: "auto" } }),
    // @ts-expect-error: another provider's history
    (request, signal) => client.messages.create(request, { signal }),
  );
}

export async function withBetaMessages(client: Anthropic, history: Anthropic.Beta.BetaMessageParam[]) {
  for await (const step of messages.steps(
    gate,
    (tools) => ({
      model,
      max_tokens: 9,
      messages: history,
      tools: [...tools, { type: "bash_20250124", name: "bash" }],
    }),
    (request, signal) => client.beta.messages.create(request, { signal }),
  )) {
    expectTypeOf(step.turn.message).toEqualTypeOf<{
      role: "assistant";
      content: Anthropic.Beta.BetaContentBlock[];
    }>();
    console.log(step.round.notice ?? step.turn.text);
    history.push(
      ...(await step.run({ read: ({ path }) => path.length }, { checkpoint: (own) => history.concat(own) })),
    );
    // @ts-expect-error: the tool has no such key
    await step.run({ read: ({ file }) => file });
    // @ts-expect-error: the gate has no such tool
    await step.run({ read: () => "", write: () => "" });
    // @ts-expect-error: another provider's history
    chatHistory.push(...(await step.run({ read: () => "" })));
  }
  for await (const step of messages.steps(
    gate,
    (tools) => ({
      model,
      max_tokens: 9,
      messages: history,
      tools: [...tools, { type: "bash_20250124", name: "bash" }],
      stream: true,
    }),
    (request, signal) => client.beta.messages.create(request, { signal }),
    {
      onEvent: (event) => expectTypeOf(event).toEqualTypeOf<Anthropic.Beta.BetaRawMessageStreamEvent>(),
    },
  )) {
    history.push(...(await step.run({ read: ({ path }) => path.length })));
  }
  messages.steps(
    gate,
    (tools) => ({
      model,
      max_tokens: 9,
      messages: chatHistory,
      tools: [...tools, { type: "bash_20250124", name: "bash" }],
    }),
    // @ts-expect-error: another provider's history
    (request, signal) => client.beta.messages.create(request, { signal }),
  );
}

export async function withGemini(client: GoogleGenAI, history: Content[]) {
  for await (const step of gemini.steps(
    gate,
    (tools) => ({ model, contents: history, config: { tools } }),
    (request) => client.models.generateContent(request),
  )) {
    expectTypeOf(step.turn.message).toEqualTypeOf<Content>();
    console.log(step.round.notice ?? step.turn.text);
    history.push(
      ...(await step.run({ read: ({ path }) => path.length }, { checkpoint: (own) => history.concat(own) })),
    );
    // @ts-expect-error: the tool has no such key
    await step.run({ read: ({ file }) => file });
    // @ts-expect-error: the gate has no such tool
    await step.run({ read: () => "", write: () => "" });
    // @ts-expect-error: another provider's history
    interactionsHistory.push(...(await step.run({ read: () => "" })));
  }
  for await (const step of gemini.steps(
    gate,
    (tools) => ({ model, contents: history, config: { tools } }),
    (request) => client.models.generateContentStream(request),
    {
      onEvent: (event) => expectTypeOf(event).toEqualTypeOf<GenerateContentResponse>(),
    },
  )) {
    history.push(...(await step.run({ read: ({ path }) => path.length })));
  }
  gemini.steps(
    gate,
    (tools) => ({ model, contents: interactionsHistory, config: { tools } }),
    // @ts-expect-error: another provider's history
    (request) => client.models.generateContent(request),
  );
}

export async function withInteractions(client: GoogleGenAI, history: Interactions.Step[]) {
  for await (const step of interactions.steps(
    gate,
    (tools) => ({ model, input: history, tools }),
    (request, signal) => client.interactions.create(request, { signal }),
  )) {
    expectTypeOf(step.turn.message).toEqualTypeOf<Interactions.Step[]>();
    console.log(step.round.notice ?? step.turn.text);
    history.push(
      ...(await step.run({ read: ({ path }) => path.length }, { checkpoint: (own) => history.concat(own) })),
    );
    // @ts-expect-error: the tool has no such key
    await step.run({ read: ({ file }) => file });
    // @ts-expect-error: the gate has no such tool
    await step.run({ read: () => "", write: () => "" });
    // @ts-expect-error: another provider's history
    chatHistory.push(...(await step.run({ read: () => "" })));
  }
  for await (const step of interactions.steps(
    gate,
    (tools) => ({ model, input: history, tools, stream: true }),
    (request, signal) => client.interactions.create(request, { signal }),
    {
      onEvent: (event) => expectTypeOf(event).toEqualTypeOf<Interactions.InteractionSSEEvent>(),
    },
  )) {
    history.push(...(await step.run({ read: ({ path }) => path.length })));
  }
  interactions.steps(
    gate,
    (tools) => ({ model, input: chatHistory, tools }),
    // @ts-expect-error: another provider's history
    (request, signal) => client.interactions.create(request, { signal }),
  );
}

export async function withConverse(client: BedrockRuntimeClient, history: Message[]) {
  for await (const step of converse.steps(
    gate,
    (tools) => ({ modelId: model, messages: history, toolConfig: { tools } }),
    (request, abortSignal) => client.send(new ConverseCommand(request), { abortSignal }),
  )) {
    expectTypeOf(step.turn.message).toEqualTypeOf<Message>();
    console.log(step.round.notice ?? step.turn.text);
    history.push(
      ...(await step.run({ read: ({ path }) => path.length }, { checkpoint: (own) => history.concat(own) })),
    );
    // @ts-expect-error: the tool has no such key
    await step.run({ read: ({ file }) => file });
    // @ts-expect-error: the gate has no such tool
    await step.run({ read: () => "", write: () => "" });
    // @ts-expect-error: another provider's history
    chatHistory.push(...(await step.run({ read: () => "" })));
  }
  for await (const step of converse.steps(
    gate,
    (tools) => ({ modelId: model, messages: history, toolConfig: { tools } }),
    (request, abortSignal) => client.send(new ConverseStreamCommand(request), { abortSignal }),
    {
      onEvent: (event) => expectTypeOf(event).toEqualTypeOf<ConverseStreamOutput>(),
    },
  )) {
    history.push(...(await step.run({ read: ({ path }) => path.length })));
  }
  converse.steps(
    gate,
    (tools) => ({ modelId: model, messages: chatHistory, toolConfig: { tools } }),
    // @ts-expect-error: another provider's history
    (request, abortSignal) => client.send(new ConverseCommand(request), { abortSignal }),
  );
}

export async function withOllama(client: Ollama, history: OllamaMessage[]) {
  for await (const step of ollama.steps(
    gate,
    (tools) => ({ model, messages: history, tools }),
    (request) => client.chat(request),
  )) {
    expectTypeOf(step.turn.message).toEqualTypeOf<OllamaMessage>();
    console.log(step.round.notice ?? step.turn.text);
    history.push(
      ...(await step.run({ read: ({ path }) => path.length }, { checkpoint: (own) => history.concat(own) })),
    );
    // @ts-expect-error: the tool has no such key
    await step.run({ read: ({ file }) => file });
    // @ts-expect-error: the gate has no such tool
    await step.run({ read: () => "", write: () => "" });
    // @ts-expect-error: another provider's history
    interactionsHistory.push(...(await step.run({ read: () => "" })));
  }
  for await (const step of ollama.steps(
    gate,
    (tools) => ({ model, messages: history, tools, stream: true }),
    (request) => client.chat(request),
    {
      onEvent: (event) => expectTypeOf(event).toEqualTypeOf<ChatResponse>(),
    },
  )) {
    history.push(...(await step.run({ read: ({ path }) => path.length })));
  }
  ollama.steps(
    gate,
    (tools) => ({ model, messages: foreign, tools }),
    // @ts-expect-error: another provider's history
    (request) => client.chat(request),
  );
}

export async function withEitherMode(client: OpenAI) {
  const steps = chat.steps(
    gate,
    (tools) => ({ model, messages: chatHistory, tools, stream }),
    (request) => client.chat.completions.create(request),
  );
  for await (const step of steps) chatHistory.push(...(await step.run({ read: () => "" })));
}

export async function withTwoGates(client: OpenAI, isPlanning: boolean) {
  const full = createGate({ read: z.object({ path: z.string() }), write: z.object({ text: z.string() }) });
  const steps = chat.steps(
    () => (isPlanning ? gate : full),
    (tools) => ({ model, messages: chatHistory, tools }),
    (request) => client.chat.completions.create(request),
  );
  for await (const step of steps)
    await step.run(
      { read: ({ path }) => path.length, write: ({ text }) => text.length },
      { onResult: ({ call, ok }) => ok && expectTypeOf(call.name).toEqualTypeOf<"read" | "write">() },
    );
}

export function withTypos(client: OpenAI, google: GoogleGenAI) {
  chat.steps(
    gate,
    // @ts-expect-error: a letter is missing
    (tools) => ({ model, messages: chatHistory, tools, max_tokns: 9 }),
    (request) => client.chat.completions.create(request),
  );
  gemini.steps(
    gate,
    // @ts-expect-error: two letters have changed places
    (tools) => ({ model, contents: foreign, config: { tools, maxOutputTokesn: 9 } }),
    (request) => google.models.generateContent(request),
  );
  // A compatible server's own keys, and a request with the SDK's own type.
  chat.steps(
    gate,
    (tools) => ({
      model,
      messages: chatHistory,
      tools,
      top_k: 9,
      min_tokens: 9,
      options: JSON.parse("{}") as unknown,
      chat_template_kwargs: {},
    }),
    (request) => client.chat.completions.create(request),
  );
  chat.steps(
    gate,
    (tools): OpenAI.ChatCompletionCreateParamsNonStreaming => ({ model, messages: chatHistory, tools }),
    (request) => client.chat.completions.create(request),
  );
  gemini.steps(
    gate,
    (tools): GenerateContentParameters => ({ model, contents: foreign, config: { tools } }),
    (request) => google.models.generateContent(request),
  );
}

export async function wholeOrStreamed(google: GoogleGenAI, local: Ollama, history: OllamaMessage[]) {
  for await (const step of gemini.steps(
    gate,
    (tools) => ({ model, contents: foreign, config: { tools } }),
    (request) =>
      stream ? google.models.generateContentStream(request) : google.models.generateContent(request),
    { onEvent: (event) => expectTypeOf(event).toEqualTypeOf<GenerateContentResponse>() },
  ))
    foreign.push(...(await step.run({ read: ({ path }) => path })));
  for await (const step of ollama.steps(
    gate,
    (tools) => ({ model, messages: history, tools }),
    (request) => (stream ? local.chat({ ...request, stream }) : local.chat(request)),
  ))
    history.push(...(await step.run({ read: ({ path }) => path })));
}
