import OpenAI from "openai";
import { createGate } from "toolgate";
import { gateFetch } from "toolgate/fetch";
import { chat } from "toolgate/openai";
import { describe, expect, test } from "vitest";
import { confirmingModels, GO, hermes, relay, servers, tools } from "./clients.js";

const WHOLE = hermes('{"path": "/srv/cache/old"}');

/** The message that the OpenAI SDK ends up with, and the rounds that it took. */
async function ask({ url }, stream, max_tokens = 400) {
  const actions = [];
  const fetch = gateFetch({ onRound: ({ action }) => actions.push(action) });
  const { completions } = new OpenAI({ baseURL: `${url}/v1`, apiKey: "dummy", maxRetries: 0, fetch }).chat;
  const request = { model: "playback", messages: [GO], tools: chat.tools(createGate(tools)), max_tokens };
  const { choices } = await (stream
    ? completions.stream(request).finalChatCompletion()
    : completions.create(request));
  const { content, tool_calls = [] } = choices[0].message;
  return { actions, content, calls: tool_calls.map((call) => JSON.parse(call.function.arguments)) };
}

describe.each(servers.flatMap((server) => [false, true].map((stream) => ({ ...server, stream }))))(
  "gateFetch on $name, streamed $stream",
  ({ start, stream }) => {
    test("passes a whole call, and stops after three cut ones", async () => {
      const server = await start(WHOLE);
      expect(await ask(server, stream)).toMatchObject({
        actions: ["run"],
        calls: [{ path: "/srv/cache/old" }],
      });
      expect(await ask(server, stream, 15)).toEqual({
        actions: ["retry", "retry", "stop"],
        calls: [],
        content: expect.stringContaining("cut off"),
      });
    });

    test("gets a confirmed value through", async () => {
      const { args, first, second } = await confirmingModels(start);
      expect(await ask(await relay(first, second), stream)).toMatchObject({
        actions: ["retry", "run"],
        calls: [args],
      });
    });
  },
);
