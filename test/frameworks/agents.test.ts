import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { gateFetch } from "toolgate/fetch";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { tokenIn } from "../support/feedback.js";
import { root } from "../support/snippets.js";
import { differentialScenarios } from "./differential.js";
import { aiSdkDrivers } from "./drivers/ai-sdk.js";
import { langchainDrivers } from "./drivers/langchain.js";
import { langgraphDrivers } from "./drivers/langgraph.js";
import { agentsDrivers } from "./drivers/openai-agents.js";
import { converseWith, READ_RAN, sharedScenarios, WHOLE_RAN } from "./scenarios.js";
import { CUT_TURN, call, scriptedModel, WHOLE } from "./scripted.js";

async function resumeElsewhere(settings) {
  const args = ["--import", "tsx", "test/frameworks/drivers/resume.ts"];
  const running = promisify(execFile)(process.execPath, args, { cwd: root });
  running.child.stdin.end(JSON.stringify(settings));
  return JSON.parse((await running).stdout);
}

describe.each([...aiSdkDrivers, ...langchainDrivers, ...langgraphDrivers, ...agentsDrivers])(
  "$name",
  (driver) => {
    const { name, create } = driver;
    const converse = (script, options, asksFor) => converseWith(create, script, { options, asksFor });

    sharedScenarios(driver);
    differentialScenarios(driver);

    const ending = driver.endings.find((one) => one.endsWith("structured output"));
    test.runIf(ending)("structured output that looks like a call is an answer", async () => {
      const text = '{"name":"run","arguments":{"command":"ls"}}';
      const outputSchema = z.object({ name: z.string(), arguments: z.object({ command: z.string() }) });
      const { url, requests } = await scriptedModel({ go: [{ text }], words: [{ text }] });
      await create({ url, ran: [], ending, outputSchema }).start("go");
      expect(requests).toHaveLength(1);
      await create({ url, ran: [] }).start("words");
      expect(requests).toHaveLength(3);
    });

    test("with gateFetch on its client too, a model can confirm a value", async () => {
      const command = "echo </tool_call>";
      const sending = (more) => ({ calls: [call("run", JSON.stringify({ command, ...more }))] });
      const _confirm = tokenIn((await converse([sending({})])).turns[0][0].output);
      vi.stubGlobal("fetch", gateFetch());
      onTestFinished(() => void vi.unstubAllGlobals());
      // Each of the two gates makes its offer.
      const { ran, model } = await converse([sending({}), sending({ _confirm }), sending({ _confirm })]);
      expect(ran).toEqual([["run", { command }]]);
      expect(model.seen.go.map(([{ output }]) => tokenIn(output) ?? output)).toEqual([_confirm, "run done"]);
      expect(model.requests).toHaveLength(4);
    });

    test("nobody is asked to approve a call that is refused or skipped", async () => {
      const { asked, ran } = await converse([CUT_TURN, { calls: [WHOLE] }], {}, ["read", "run"]);
      expect([asked, ran]).toEqual([[WHOLE_RAN], []]);
    });

    test("a refused call does not run after a pause and a resume in a fresh process", async () => {
      // Only with this option can a refused call wait beside one that needs approval.
      const settings = { options: { siblings: "run", maxFailedRounds: 2 }, asksFor: ["read", "run"] };
      const { asked, ran, saved, model } = await converse(
        [CUT_TURN, CUT_TURN],
        settings.options,
        settings.asksFor,
      );
      expect([asked, ran]).toEqual([[READ_RAN], []]);

      const resumed = await resumeElsewhere({ name, saved, url: model.url, ...settings });
      expect(resumed).toEqual({ ran: [READ_RAN], text: expect.stringContaining("2 times in a row") });
      expect(model.seen.go[0].map(({ output }) => output)).toEqual([
        "read done",
        expect.stringContaining("cut off"),
      ]);
    });
  },
);
