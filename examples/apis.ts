// All that differs between APIs: the client, and the form of a request. Copy the one that you use.
import Anthropic from "@anthropic-ai/sdk";
import { type Message, Ollama } from "ollama";
import OpenAI from "openai";
import type { Gate, Run, Turn } from "toolgate";
import { messages } from "toolgate/anthropic";
import { ollama } from "toolgate/ollama";
import { chat, type Step, type StepsOptions } from "toolgate/openai";

export interface Server {
  baseURL: string;
  model: string;
  maxTokens: number;
}

export interface Task<Call extends Run> {
  text: string;
  gate: Gate<Call>;
  /** Whether the next request offers this tool. A tool that it leaves out cannot run. */
  offers(name: string): boolean;
  options: StepsOptions<unknown>;
}

/** The steps of a task, and the history to which their messages go. */
export type Api = <Call extends Run>(
  server: Server,
  task: Task<Call>,
) => { history: unknown[]; steps: AsyncIterable<Step<Call, Turn, unknown>> };

const withChat: Api = ({ baseURL, model, maxTokens }, { text, gate, offers, options }) => {
  const client = new OpenAI({ baseURL, apiKey: process.env.OPENAI_API_KEY || "unused" });
  const history: OpenAI.ChatCompletionMessageParam[] = [{ role: "user", content: text }];
  const steps = chat.steps(
    gate,
    (tools) => ({
      model,
      messages: history,
      tools: tools.filter((tool) => tool.type === "function" && offers(tool.function.name)),
      // Ollama reads only the older name of the cap, which OpenAI's newer models reject.
      ...(baseURL.includes("api.openai.com")
        ? { max_completion_tokens: maxTokens }
        : { max_tokens: maxTokens }),
      stream: true,
    }),
    (request, signal) => client.chat.completions.create(request, { signal }),
    options,
  );
  return { history, steps };
};

const withMessages: Api = ({ baseURL, model, maxTokens }, { text, gate, offers, options }) => {
  const client = new Anthropic({
    baseURL,
    apiKey: process.env.ANTHROPIC_API_KEY || "unused",
    authToken: null,
  });
  const history: Anthropic.MessageParam[] = [{ role: "user", content: text }];
  const steps = messages.steps(
    gate,
    (tools) => ({
      model,
      messages: history,
      tools: tools.filter(({ name }) => offers(name)),
      max_tokens: maxTokens,
      stream: true,
    }),
    (request, signal) => client.messages.create(request, { signal }),
    options,
  );
  return { history, steps };
};

const withOllama: Api = ({ baseURL, model, maxTokens }, { text, gate, offers, options }) => {
  const client = new Ollama({ host: baseURL });
  const history: Message[] = [{ role: "user", content: text }];
  const steps = ollama.steps(
    gate,
    (tools) => ({
      model,
      messages: history,
      tools: tools.filter((tool) => offers(tool.function.name)),
      options: { num_predict: maxTokens },
      stream: true,
    }),
    (request) => client.chat(request),
    options,
  );
  return { history, steps };
};

export const APIS = new Map([
  ["chat", withChat],
  ["messages", withMessages],
  ["ollama", withOllama],
]);
