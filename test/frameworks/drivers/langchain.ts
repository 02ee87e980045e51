import { Command, MemorySaver } from "@langchain/langgraph";
import { ChatOpenAI } from "@langchain/openai";
import { createAgent, humanInTheLoopMiddleware, tool } from "langchain";
import { gateMiddleware } from "toolgate/langchain";
import { jsonTools, recording, zodTools } from "./tools.js";

export const openaiAt = (baseURL, more = {}) =>
  new ChatOpenAI({
    model: "scripted",
    apiKey: "dummy",
    configuration: { baseURL },
    maxRetries: 0,
    maxTokens: 100,
    ...more,
  });

export const toolsFor = (ran) =>
  Object.entries({ ...zodTools, ...jsonTools }).map(([name, schema]) =>
    tool(recording(ran, name), { name, schema }),
  );

async function drain(events) {
  for await (const _ of await events);
}

/** Each way to run an agent. They differ in what becomes of a broken call. */
export const modes = {
  invoke: (agent, input, config) => agent.invoke(input, config),
  updates: (agent, input, config) => drain(agent.stream(input, { ...config, streamMode: "updates" })),
  messages: (agent, input, config) => drain(agent.stream(input, { ...config, streamMode: "messages" })),
  "events v2": (agent, input, config) => drain(agent.streamEvents(input, { ...config, version: "v2" })),
  "events v3": async (agent, input, config) =>
    (await agent.streamEvents(input, { ...config, version: "v3" })).output,
};

// A checkpointer keeps JSON as bytes, which are saved as the text that they spell.
const bytesAsText = (_, held) => (held instanceof Uint8Array ? { utf8: Buffer.from(held).toString() } : held);
const textAsBytes = (_, held) => (held?.utf8 === undefined ? held : new TextEncoder().encode(held.utf8));

export const langchainDrivers = Object.entries(modes).map(([mode, runIn], index) => ({
  name: `LangChain, ${mode}`,
  isStreaming: index > 1,
  create({ url, options, ran, asksFor = [] }) {
    const checkpointer = new MemorySaver();
    const approval = humanInTheLoopMiddleware({
      interruptOn: Object.fromEntries(asksFor.map((name) => [name, true])),
    });
    // The order of the two must not matter.
    const middleware = index % 2 ? [approval, gateMiddleware(options)] : [gateMiddleware(options), approval];
    const agent = createAgent({ model: openaiAt(url), tools: toolsFor(ran), middleware, checkpointer });
    async function go(input, thread_id) {
      const config = { configurable: { thread_id }, recursionLimit: 100 };
      await runIn(agent, input, config);
      const { values, tasks } = await agent.graph.getState(config);
      const requests = tasks.flatMap(({ interrupts }) =>
        interrupts.flatMap(({ value }) => value.actionRequests),
      );
      const { storage, writes } = checkpointer;
      return {
        text: values.messages.at(-1).text,
        asked: requests.map(({ name, args }) => [name, args]),
        saved: JSON.stringify([thread_id, requests.length, { storage, writes }], bytesAsText),
      };
    }
    return {
      start: (content) => go({ messages: [{ role: "user", content }] }, content),
      resume(saved) {
        const [thread, length, checkpoints] = JSON.parse(saved, textAsBytes);
        Object.assign(checkpointer, checkpoints);
        const decisions = Array.from({ length }, () => ({ type: "approve" }));
        return go(length > 0 ? new Command({ resume: { decisions } }) : null, thread);
      },
    };
  },
}));
