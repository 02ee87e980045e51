// Each API of each server, through its real SDK.
import Anthropic from "@anthropic-ai/sdk";
import { Ollama } from "ollama";
import OpenAI from "openai";
import { createGate, runRound } from "toolgate";
import { messages } from "toolgate/anthropic";
import { ollama } from "toolgate/ollama";
import { chat, responses } from "toolgate/openai";
import { onTestFinished } from "vitest";
import { z } from "zod";
import { loopback } from "../support/loopback.js";
import { startLlama, startOllama } from "./launch.js";

const model = "playback";
const settings = { apiKey: "dummy", maxRetries: 0, timeout: 60_000 };
const openai = (url) => new OpenAI({ ...settings, baseURL: `${url}/v1` });

export const apis = {
  chat: {
    adapter: chat,
    ask: (url, history, { cap, stream, ...rest }) =>
      openai(url).chat.completions.create({
        model,
        messages: history,
        max_tokens: cap,
        stream,
        ...(stream && { stream_options: { include_usage: true } }),
        ...rest,
      }),
  },
  responses: {
    adapter: responses,
    ask: (url, input, { cap, ...rest }) =>
      openai(url).responses.create({ model, input, max_output_tokens: cap, ...rest }),
  },
  messages: {
    adapter: messages,
    ask: (baseURL, history, { cap, stop, ...rest }) =>
      new Anthropic({ ...settings, baseURL }).messages.create({
        model,
        messages: history,
        max_tokens: cap,
        stop_sequences: stop,
        ...rest,
      }),
  },
  ollama: {
    adapter: ollama,
    ask: (host, history, { cap, stop, ...rest }) =>
      new Ollama({ host }).chat({ model, messages: history, options: { num_predict: cap, stop }, ...rest }),
  },
};

/** `start(text, format)` gives a server whose model says that text, for the length of a test. */
export const servers = [
  { name: "llama.cpp", apiNames: ["chat", "responses", "messages"], launch: startLlama },
  {
    name: "Ollama",
    apiNames: Object.keys(apis),
    async launch(text, format, name = model) {
      const server = await startOllama();
      await server.add(name, text, format);
      return server;
    },
  },
].map(({ name, apiNames, launch }) => ({
  name,
  ways: apiNames.flatMap((api) => [false, true].map((stream) => ({ api, stream }))),
  async start(text, format?, name?) {
    const server = await launch(text, format, name);
    onTestFinished(server.stop);
    return server;
  },
}));

// Its key is optional, so a cut call that became `{}` would run.
export const tools = { remove: z.object({ path: z.string().optional() }) };
export const GO = { role: "user", content: "Go." };

export const hermes = (args, name = "remove") =>
  `<tool_call>\n{"name": "${name}", "arguments": ${args}}\n</tool_call>`;

/** llama.cpp's grammar lets no broken call through, but `\d` in any tool's pattern turns it off. */
export function grammarBreaker(adapter) {
  const definitions = adapter.tools(createGate({ count: z.object({ digits: z.string().regex(/^D$/) }) }));
  return JSON.parse(JSON.stringify(definitions).replace("^D$", () => "^\\\\d$"));
}

/** One turn of a loop. `history` is the conversation after it. */
export async function step(
  { url },
  { api, stream },
  { history = [GO], cap = 400, stop = undefined, gate = createGate(tools), hasGrammar = true } = {},
) {
  const { adapter, ask } = apis[api];
  const definitions = [...adapter.tools(gate), ...(hasGrammar ? [] : grammarBreaker(adapter))];
  const response = await ask(url, history, { tools: definitions, cap, stop, stream }).catch((error) => error);
  const turn = await adapter[stream ? "readStream" : "read"](response, { maxOutputTokens: cap });
  const round = await gate.checkRound(turn, { failedRounds: 0 });
  const ran = [];
  const results = await runRound(round, (args) => `Done ${ran.push(args)}.`);
  return { turn, round, ran, history: [...history, ...adapter.reply(turn, round, results)] };
}

/** A server on loopback that passes each request to the next of some servers, and from then on to the last. */
export function relay(...targets) {
  return loopback(async (body, index, path) => {
    const { url } = targets[index] ?? targets.at(-1);
    const headers = { "content-type": "application/json" };
    const response = await fetch(url + path, { method: "POST", headers, body: JSON.stringify(body) });
    return {
      status: response.status,
      type: response.headers.get("content-type"),
      chunks: [await response.text()],
    };
  });
}

/** Two servers whose models say a value that a screen flags, the second with the token that confirms it. */
export async function confirmingModels(start) {
  const args = { path: "[a.md](http://a.md)" };
  const { confirmToken } = createGate(tools).checkSync({ name: "remove", arguments: args });
  const saying = (more) => start(hermes(`{"path": "${args.path}"${more}}`));
  return { args, first: await saying(""), second: await saying(`, "_confirm": "${confirmToken}"`) };
}
