// The results that each earlier release left in an agent-kit network, loaded as a history adapter would load them.
import { AgentResult, createState } from "@inngest/agent-kit";
import { expect, test } from "vitest";
import { converse, FORMATS, networkOf } from "../frameworks/drivers/agent-kit.js";
import { WHOLE_RAN } from "../frameworks/scenarios.js";
import { call, turnsIn, WHOLE } from "../frameworks/scripted.js";
import { storedLines } from "./steps.js";

const BAD = { calls: [call("run", '{"dry":true}')] };

const loaded = ({ agentName, output, toolCalls, createdAt }) =>
  new AgentResult(agentName, structuredClone(output), structuredClone(toolCalls), new Date(createdAt));

test.each(storedLines("agent-kit"))(
  "$release, $format, a $round round: it goes on from every result, with all of its history and a fresh count",
  async ({ format: name, saved }) => {
    const format = FORMATS.find((one) => one.name === name);
    expect(saved.length).toBeGreaterThan(0);
    for (let count = 1; count <= saved.length; count++) {
      async function way(agent) {
        const state = createState({}, { results: saved.slice(0, count).map(loaded) });
        const router = ({ callCount }) => (callCount < 2 ? agent : undefined);
        return (await networkOf(agent, router).run("go", { state })).state.results;
      }
      const { ran, requests } = await converse(format, way, [BAD, BAD, { calls: [WHOLE] }]);
      expect([ran, requests.length], `result ${count}`).toEqual([[WHOLE_RAN], 4]);
      const bare = await converse(format, way, [], { isBare: true });
      expect(requests[0]).toEqual(bare.requests[0]);
      expect(JSON.stringify(requests)).not.toContain("toolgate");
      if (name === "chat") for (const { messages } of requests) turnsIn(messages);
    }
  },
);
