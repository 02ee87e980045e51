// Compiled, never run. The manual's loops cover one mode of each adapter, and these cover the other.
import type Anthropic from "@anthropic-ai/sdk";
import { type BedrockRuntimeClient, ConverseCommand, type Message } from "@aws-sdk/client-bedrock-runtime";
import type { Content, GoogleGenAI, Interactions } from "@google/genai";
import type { Ollama, Message as OllamaMessage } from "ollama";
import type OpenAI from "openai";
import type { Result, Round } from "toolgate";
import { messages } from "toolgate/anthropic";
import { converse } from "toolgate/bedrock";
import { gemini, interactions } from "toolgate/gemini";
import { ollama } from "toolgate/ollama";
import { chat, responses } from "toolgate/openai";
import { expectTypeOf } from "vitest";

declare const round: Round;
declare const results: Result[];
declare const gate: import("toolgate").Gate;
const model = "any";

export async function withChat(client: OpenAI, history: OpenAI.ChatCompletionMessageParam[]) {
  const turn = chat.read(await client.chat.completions.create({ model, messages: history }));
  expectTypeOf(turn.message).toEqualTypeOf<OpenAI.ChatCompletionMessage>();
  history.push(...chat.reply(turn, round, results));
}

export async function withResponses(client: OpenAI, input: OpenAI.Responses.ResponseInput) {
  const turn = await responses.readStream(await client.responses.create({ model, input, stream: true }));
  input.push(...responses.reply(turn, round, results));
  for (const call of turn.otherCalls) if (call.type === "shell_call") call.action.commands.join();
  // @ts-expect-error: a response of another API
  chat.read(await client.responses.create({ model, input }));
}

export async function withMessages(client: Anthropic, history: Anthropic.MessageParam[]) {
  const turn = messages.read(await client.messages.create({ model, max_tokens: 1, messages: history }));
  history.push(...messages.reply(turn, round, results));
}

export async function withBetaMessages({ beta }: Anthropic, history: Anthropic.Beta.BetaMessageParam[]) {
  const request = { model, max_tokens: 1, messages: history, tools: messages.tools(gate) };
  history.push(...messages.reply(messages.read(await beta.messages.create(request)), round, results));
  const streamed = await messages.readStream(await beta.messages.create({ ...request, stream: true }));
  history.push(...messages.reply(streamed, round, results));
}

export async function withGemini(client: GoogleGenAI, contents: Content[]) {
  const turn = await gemini.readStream(await client.models.generateContentStream({ model, contents }));
  expectTypeOf(turn.message).toEqualTypeOf<Content>();
  contents.push(...gemini.reply(turn, round, results));
}

export async function withInteractions(client: GoogleGenAI, input: Interactions.Step[]) {
  const turn = await interactions.readStream(
    await client.interactions.create({ model, input, stream: true }),
  );
  expectTypeOf(turn.message).toEqualTypeOf<Interactions.Step[]>();
  input.push(...interactions.reply(turn, round, results));
}

export async function withConverse(client: BedrockRuntimeClient, history: Message[]) {
  const turn = converse.read(await client.send(new ConverseCommand({ modelId: model, messages: history })));
  history.push(...converse.reply(turn, round, results));
}

export async function withOllama(client: Ollama, history: OllamaMessage[]) {
  const turn = await ollama.readStream(await client.chat({ model, messages: history, stream: true }));
  history.push(...ollama.reply(turn, round, results));
}

// `mend` takes and gives each SDK's own type.
declare const stored: {
  chat: OpenAI.ChatCompletionMessageParam[];
  responses: OpenAI.Responses.ResponseInput;
  messages: Anthropic.MessageParam[];
  gemini: Content[];
  interactions: Interactions.Step[];
  converse: Message[];
  ollama: OllamaMessage[];
};
stored.chat = chat.mend(stored.chat).messages;
stored.responses = responses.mend(stored.responses, { serverHeld: true }).messages;
stored.messages = messages.mend(stored.messages, { pending: true }).messages;
stored.gemini = gemini.mend(stored.gemini, { result: ({ name }) => `${name} was cancelled.` }).messages;
stored.interactions = interactions.mend(stored.interactions).messages;
stored.converse = converse.mend(stored.converse).messages;
expectTypeOf(ollama.mend(stored.ollama).messages).toEqualTypeOf<OllamaMessage[]>();
