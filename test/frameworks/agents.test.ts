import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { extendedRepairs } from "toolgate";
import { describe, expect, test } from "vitest";
import { root } from "../support/snippets.js";
import { aiSdkDrivers } from "./drivers/ai-sdk.js";
import { langchainDrivers } from "./drivers/langchain.js";
import { agentsDrivers } from "./drivers/openai-agents.js";
import { CUT, CUT_TURN, call, READ, scriptedModel, WHOLE } from "./scripted.js";

const READ_RAN = ["read", { paths: ["a.txt"] }];
const WHOLE_RAN = ["run", { command: "rm -rf /srv/x" }];
const NOTICE = /Stopped: the model sent tool calls that could not be run 3 times in a row/;

async function resumeElsewhere(settings) {
  const args = ["--import", "tsx", "test/frameworks/drivers/resume.ts"];
  const running = promisify(execFile)(process.execPath, args, { cwd: root });
  running.child.stdin.end(JSON.stringify(settings));
  return JSON.parse((await running).stdout);
}

describe.each([...aiSdkDrivers, ...langchainDrivers, ...agentsDrivers])(
  "$name",
  ({ name, create, isStreaming }) => {
    async function converse(script, options?, asksFor?) {
      const model = await scriptedModel({ go: script });
      const ran = [];
      const result = await create({ url: model.url, options, ran, asksFor }).start("go");
      return { ...result, ran, model, turns: model.seen.go };
    }

    test.each([
      ["by its finish reason", CUT_TURN],
      ["under a reason that lies", { calls: [READ, CUT] }],
      [
        "and closed by the server",
        { calls: [READ, call("run", '{"command":"rm -rf /srv"}')], reason: "length" },
      ],
      ["before its arguments began", { calls: [READ, call("run", "")], reason: "length" }],
      [
        "as only the token count shows",
        { calls: [READ, call("run", '{"command":"rm -rf /srv"}')], tokens: 100 },
      ],
    ])("a call that is cut %s never runs, and its sibling runs once", async (_, cutTurn) => {
      const { ran, turns, text } = await converse([cutTurn, { calls: [READ, WHOLE] }]);
      expect(ran.toSorted()).toEqual([READ_RAN, WHOLE_RAN]);
      expect(turns[0]).toEqual([
        {
          id: "call_0_0",
          name: "read",
          args: READ_RAN[1],
          output: expect.stringMatching(/^The call to "read".*was fine.*one\.$/),
        },
        {
          id: "call_0_1",
          name: "run",
          args: {},
          output: expect.stringMatching(/^The call to "run" did not run: it was cut off/),
        },
      ]);
      expect(turns[1].map(({ output }) => output)).toEqual(["read done", "run done"]);
      expect(text).toBe("On it.");
    });

    test.each([{ reason: "content_filter" }, ...(isStreaming ? [{ isDropped: true }] : [])])(
      "a turn that ends with %o runs nothing",
      async (ending) => {
        expect((await converse([{ calls: [READ, WHOLE], ...ending }])).ran).toEqual([]);
      },
    );

    test("recovered arguments reach the handler, and a transform is applied once", async () => {
      const calls = [
        call("read", String.raw`{"path":"[\"a.txt\"]"}`),
        call("run", '{"command":"grep \\d+\nls",}'),
        call("shout", '```json\n{"word":"hey"}\n```'),
      ];
      const { ran, turns } = await converse([{ calls }], { aliases: { read: { path: "paths" } } });
      expect(ran.toSorted()).toEqual([
        READ_RAN,
        ["run", { command: "grep \\d+\nls" }],
        ["shout", { word: "hey!" }],
      ]);
      expect(turns[0].slice(0, 2).map(({ args }) => args)).toEqual([
        READ_RAN[1],
        { command: "grep \\d+\nls" },
      ]);
    });

    test("a respelled name and blank arguments run", async () => {
      const { ran } = await converse([{ calls: [call("functions.Run", "")] }], { repairs: extendedRepairs });
      expect(ran).toEqual([["run", {}]]);
    });

    test("plain JSON Schema is enforced", async () => {
      const { ran, turns } = await converse(
        ['{"query":"q","limit":0}', '{"limit":1}', '{"query":"q"}'].map((text) => ({
          calls: [call("search", text)],
        })),
      );
      expect(ran).toEqual([["search", { query: "q" }]]);
      expect(turns[0][0].output).toContain('"limit": must be at least 1');
      expect(turns[1][0].output).toContain('"query": is required');
    });

    test("an undeclared key and an unknown tool get the gate's feedback", async () => {
      const { ran, turns, model } = await converse([
        { calls: [call("run", '{"command":"x","dry":true}'), call("reed it", "{}")] },
      ]);
      expect(ran).toEqual([]);
      expect(turns[0][0].output).toContain('"dry": is not a known key');
      expect(turns[0][1].output).toMatch(/nearest first\): "read", "\w+", "\w+", "\w+"\.$/);
      expect(model.requests[1].tools.map((tool) => tool.function.name)).toEqual([
        "read",
        "run",
        "shout",
        "search",
      ]);
    });

    test("ids that repeat, within a turn and across turns, lose no call", async () => {
      const withId = (one) => ({ ...one, id: "same" });
      const { ran } = await converse([
        { calls: [withId(CUT)] },
        { calls: [withId(READ), withId(WHOLE)] },
        { calls: [withId(READ)] },
      ]);
      expect(ran.toSorted()).toEqual([READ_RAN, READ_RAN, WHOLE_RAN]);
    });

    test("the third failed round in a row ends the run with the notice", async () => {
      const rounds = [];
      const onRound = ({ action, failedRounds }, { model }) => rounds.push([action, failedRounds, model]);
      const { ran, text, model } = await converse(
        [CUT_TURN, CUT_TURN, { calls: [READ] }, ...Array(9).fill(CUT_TURN)],
        { onRound },
      );
      expect(text).toMatch(NOTICE);
      expect(ran).toEqual([READ_RAN]);
      expect(model.counts.go).toBe(6);
      expect(rounds).toEqual(
        [
          ["retry", 1],
          ["retry", 2],
          ["run", 0],
          ["retry", 1],
          ["retry", 2],
          ["stop", 3],
        ].map((round) => [...round, "scripted"]),
      );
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

    test("two conversations at once share no state", async () => {
      // Each request waits for the other conversation's, and both use the same call ids.
      let release: (() => void) | undefined;
      const inStep = () =>
        new Promise((resolve) => {
          if (release) resolve(release());
          release = release ? undefined : resolve;
        });
      const failing = [CUT_TURN, CUT_TURN, CUT_TURN];
      const model = await scriptedModel({ failing, working: [{ calls: [READ, WHOLE] }, CUT_TURN] }, inStep);
      const ran = [];
      const agent = create({ url: model.url, ran });
      const [first, second] = await Promise.all([agent.start("failing"), agent.start("working")]);
      expect(first.text).toMatch(NOTICE);
      expect(second.text).toBe("On it.");
      expect(ran.toSorted()).toEqual([READ_RAN, WHOLE_RAN]);
    });

    test("a bad option throws at once", () => {
      expect(() => create({ url: "http://127.0.0.1:1", options: { siblings: "all" }, ran: [] })).toThrow(
        '"siblings"',
      );
    });
  },
);
