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

test("on Ollama, a client that asks for no usage gets a retry for a second call that the cap cut", async () => {
  const second = hermes('{"path": "/var/backups/2026/january/february/march/april/may/june"}');
  const server = await servers[1].start(`${WHOLE}\n${second}`);
  const request = { model: "playback", messages: [GO], tools: chat.tools(createGate(tools)), max_tokens: 36 };
  const bare = await new OpenAI({ baseURL: `${server.url}/v1`, apiKey: "dummy" }).chat.completions
    .stream(request)
    .finalChatCompletion();
  expect(bare.choices).toMatchObject([{ finish_reason: "tool_calls", message: { tool_calls: [{}] } }]);
  expect(await ask(server, true, 36)).toMatchObject({ actions: ["retry", "retry", "stop"], calls: [] });
  expect(await ask(server, true)).toMatchObject({ actions: ["run"], calls: [{}, {}] });
});

describe.each([false, true])(
  "on llama.cpp with a template whose roles must alternate, streamed %s",
  (stream) => {
    const call = { id: "1", type: "function", function: { name: "remove", arguments: "{}" } };
    // As after a cancel: a person speaks twice, with only a call and its result between.
    const messages = [
      GO,
      { role: "assistant", tool_calls: [call] },
      { role: "tool", tool_call_id: "1", content: "ok" },
      GO,
    ];
    const request = {
      model: "playback",
      messages,
      tools: chat.tools(createGate(tools)),
      max_tokens: 400,
      stream,
    };

    test("a request is sent again in that form, and the next goes so at once", async () => {
      const { url } = await servers[0].start(WHOLE, "alternating");
      const statuses = [];
      const noting = (...args) =>
        fetch(...args).then((response) => statuses.push(response.status) && response);
      const post = async (send) => {
        const response = await send(`${url}/v1/chat/completions`, {
          method: "POST",
          body: JSON.stringify(request),
          headers: { connection: "close" },
        });
        return response.text();
      };
      expect(await post(fetch)).toContain("Roles must alternate");
      const gated = gateFetch({ fetch: noting });
      expect([await post(gated), await post(gated)]).toEqual(
        Array(2).fill(expect.stringContaining('"tool_calls":[')),
      );
      expect(statuses).toEqual([400, 200, 200]);
    });
  },
);
