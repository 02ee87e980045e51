import { HumanMessage } from "@langchain/core/messages";
import { Command, MemorySaver } from "@langchain/langgraph";
import { ChatOpenAI } from "@langchain/openai";
import {
  createAgent,
  createMiddleware,
  humanInTheLoopMiddleware,
  providerStrategy,
  tool,
  toolStrategy,
} from "langchain";
import { gateMiddleware } from "toolgate/langchain";
import { ANSWER, answerSchema, jsonTools, recording, zodTools } from "./tools.js";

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

/** The kind of each event, with the nodes that an update is from. */
async function drain(events) {
  const kinds = [];
  for await (const event of await events)
    kinds.push(event.event ?? event[0]?.type ?? Object.keys(event).join());
  return kinds;
}

/** Each way to run an agent. They differ in what becomes of a broken call. */
export const modes = {
  invoke: async (agent, input, config) => Object.keys(await agent.invoke(input, config)),
  updates: (agent, input, config) => drain(agent.stream(input, { ...config, streamMode: "updates" })),
  messages: (agent, input, config) => drain(agent.stream(input, { ...config, streamMode: "messages" })),
  "events v2": (agent, input, config) => drain(agent.streamEvents(input, { ...config, version: "v2" })),
  "events v3": async (agent, input, config) =>
    Object.keys(await (await agent.streamEvents(input, { ...config, version: "v3" })).output),
};

// A checkpointer keeps JSON as bytes, which are saved as the text that they spell.
const bytesAsText = (_, held) => (held instanceof Uint8Array ? { utf8: Buffer.from(held).toString() } : held);
const textAsBytes = (_, held) => (held?.utf8 === undefined ? held : new TextEncoder().encode(held.utf8));

/** A driver's agent, from a compiled graph. */
export function agentOn(runnable, checkpointer, runIn) {
  async function go(input, thread_id) {
    const config = { configurable: { thread_id }, recursionLimit: 100 };
    const events = await runIn(runnable, input, config);
    const { values, tasks } = await (runnable.graph ?? runnable).getState(config);
    const requests = tasks.flatMap(({ interrupts }) =>
      interrupts.flatMap(({ value }) => value.actionRequests),
    );
    const { storage, writes } = checkpointer;
    return {
      text: values.messages.at(-1).text,
      asked: requests.map(({ name, args }) => [name, args]),
      saved: JSON.stringify([thread_id, requests.length, { storage, writes }], bytesAsText),
      record: [events, values.messages.map((message) => ({ ...message.toDict().data, id: undefined }))],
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
}

const reminding = (reminder) =>
  createMiddleware({
    name: "reminder",
    wrapModelCall: (request, handler) =>
      handler({ ...request, messages: [...request.messages, new HumanMessage(reminder)] }),
  });

export const langchainDrivers = Object.entries(modes).map(([mode, runIn], index) => ({
  name: `LangChain, ${mode}`,
  isStreaming: index > 1,
  endings: ["approval", "native structured output", "a structured call", "a tool that returns directly"],
  create({ url, options, ran, asksFor = [], isBare, reminder, ending, outputSchema = answerSchema }) {
    const checkpointer = new MemorySaver();
    const approval = humanInTheLoopMiddleware({
      interruptOn: Object.fromEntries(asksFor.map((name) => [name, true])),
    });
    const others = [approval, ...(reminder ? [reminding(reminder)] : [])];
    const gate = isBare ? [] : [gateMiddleware(options)];
    // The order must not matter.
    const middleware = index % 2 ? [...others, ...gate] : [...gate, ...others];
    const structured = toolStrategy(outputSchema);
    const responseFormat = {
      "native structured output": providerStrategy(outputSchema),
      "a structured call": structured,
    }[ending];
    const tools = toolsFor(ran).map((one) =>
      Object.assign(one, { returnDirect: ending === "a tool that returns directly" }),
    );
    const agent = createAgent({ model: openaiAt(url), tools, middleware, checkpointer, responseFormat });
    return {
      ...agentOn(agent, checkpointer, runIn),
      endingTurn: {
        "native structured output": { text: ANSWER },
        "a structured call": { calls: [{ name: structured[0].name, text: ANSWER }] },
      }[ending],
    };
  },
}));
