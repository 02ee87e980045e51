import { anthropic, createAgent, createNetwork, createTool, gemini, openai } from "@inngest/agent-kit";
import { gateLifecycle } from "toolgate/agent-kit";
import { chatWire } from "../../providers/wires/chat.js";
import { geminiWire } from "../../providers/wires/gemini.js";
import { messagesWire } from "../../providers/wires/messages.js";
import { jsonBody, loopback } from "../../support/loopback.js";
import { CUT, turnAt } from "../scripted.js";
import { recording, zodTools } from "./tools.js";

export const CAP = 100;
const settings = (url) => ({ model: "scripted", apiKey: "dummy", baseUrl: `${url}/` });
export const FORMATS = [
  {
    wire: chatWire,
    modelAt: (url) => openai({ ...settings(url), defaultParameters: { max_completion_tokens: CAP } }),
  },
  {
    wire: messagesWire,
    modelAt: (url) => anthropic({ ...settings(url), defaultParameters: { max_tokens: CAP } }),
  },
  {
    wire: geminiWire,
    modelAt: (url) =>
      gemini({ ...settings(url), defaultParameters: { generationConfig: { maxOutputTokens: CAP } } }),
  },
].map((format) => ({ ...format, name: format.wire.name }));
export const CLOSED = { ...CUT, closed: { command: "rm -rf /srv" } };

/** A turn in a wire's form. agent-kit's parser cannot take Claude's thinking. */
export function responseOf(wire, turn) {
  const body = JSON.parse(wire.whole(turn).chunks[0]);
  if (body.content) body.content = [{ type: "text", text: turn.text ?? "On it." }, ...body.content.slice(2)];
  return body;
}

export async function serverFor(wire, script) {
  return loopback((_, index) => {
    const turn = turnAt(script, index, wire);
    return turn.error
      ? { ...jsonBody({ error: turn.error }), status: 500 }
      : jsonBody(responseOf(wire, turn));
  });
}

export const toolsFor = (ran) =>
  Object.entries(zodTools).map(([name, parameters]) =>
    createTool({ name, parameters, handler: recording(ran, name) }),
  );

/** The usual router: the agent goes on until it has answered in words. */
export const networkOf = (
  agent,
  router = ({ lastResult }) =>
    lastResult && lastResult.output.at(-1)?.stop_reason !== "tool" ? undefined : agent,
) => createNetwork({ name: "network", agents: [agent], router, maxIter: 9 });

export const WAYS = {
  alone: async (agent) => [await agent.run("go", { maxIter: 9 })],
  "in a network": async (agent) => (await networkOf(agent).run("go")).state.results,
};

export async function converse(
  { wire, modelAt },
  way,
  script,
  { options = {}, isBare = false, ...more } = {},
) {
  const { url, requests } = await serverFor(wire, script);
  const ran = [];
  const lifecycle = isBare ? undefined : gateLifecycle(options);
  const agent = createAgent({
    name: "agent",
    system: "Help.",
    model: modelAt(url),
    tools: toolsFor(ran),
    lifecycle,
    ...more,
  });
  const results = await way(agent);
  return {
    ran,
    requests,
    results: results.map(({ output, toolCalls }) => ({ output, toolCalls })),
    text: results.at(-1).output.at(-1)?.content,
  };
}
