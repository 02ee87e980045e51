import { HumanMessage } from "@langchain/core/messages";
import { END, interrupt, MemorySaver, MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
import { ToolNode, toolsCondition } from "@langchain/langgraph/prebuilt";
import { gateGraph } from "toolgate/langgraph";
import { agentOn, modes, openaiAt, toolsFor } from "./langchain.js";

export const langgraphDrivers = ["invoke", "messages", "events v3"].map((mode) => ({
  name: `LangGraph, ${mode}`,
  isStreaming: mode !== "invoke",
  endings: ["approval"],
  create({ url, options, ran, asksFor = [], isBare, reminder }) {
    const given = { model: openaiAt(url), tools: toolsFor(ran) };
    const { model, tools } = isBare
      ? { ...given, model: given.model.bindTools(given.tools) }
      : gateGraph(given, options);
    const reminders = reminder ? [new HumanMessage(reminder)] : [];
    const checkpointer = new MemorySaver();
    const graph = new StateGraph(MessagesAnnotation)
      .addNode("model", async ({ messages }) => ({
        messages: [await model.invoke([...messages, ...reminders])],
      }))
      .addNode("review", ({ messages }) => {
        const actionRequests = messages.at(-1).tool_calls.filter(({ name }) => asksFor.includes(name));
        if (actionRequests.length > 0) interrupt({ actionRequests });
        return {};
      })
      .addNode("tools", new ToolNode(tools))
      .addEdge(START, "model")
      .addConditionalEdges("model", toolsCondition, { tools: "review", [END]: END })
      .addEdge("review", "tools")
      .addEdge("tools", "model")
      .compile({ checkpointer });
    return agentOn(graph, checkpointer, modes[mode]);
  },
}));
