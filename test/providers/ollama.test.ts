import { content } from "toolgate";
import { ollama } from "toolgate/ollama";
import { expect, test } from "vitest";
import { play, turnFrom } from "./exchange.js";
import { ollamaWire } from "./wires/ollama.js";

const body = ollamaWire.whole({
  calls: [{ name: "run", text: '{"command":"ls"}' }],
  reason: "stop",
  tokens: 7,
});

test("num_predict of -1 is no cap", async () => {
  const turn = await turnFrom(ollamaWire, "whole", body, { maxOutputTokens: -1 });
  expect((await play(ollama, turn)).ran).toEqual([["run", { command: "ls" }]]);
});

test("images from a handler go into the result's message", async () => {
  const output = () => content([{ content: "A cat." }, { images: ["AA=="] }]);
  const { replies } = await play(ollama, await turnFrom(ollamaWire, "whole", body), { output });
  expect(replies[1]).toEqual({ role: "tool", tool_name: "run", content: "A cat.", images: ["AA=="] });
});
