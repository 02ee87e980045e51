// The scenarios that every framework shares.

import { extendedRepairs } from "toolgate";
import { expect, test } from "vitest";
import { tokenIn } from "../support/feedback.js";
import { CUT, CUT_TURN, call, READ, scriptedModel, WHOLE } from "./scripted.js";

export const READ_RAN = ["read", { paths: ["a.txt"] }];
export const WHOLE_RAN = ["run", { command: "rm -rf /srv/x" }];
const NOTICE = /Stopped: the model sent tool calls that could not be run 3 times in a row/;
const OWN_WORDS = { tooSmall: '"limit": must be at least 1', missing: '"query": is required' };
const LOST = { text: '<tool_call>\n{"name":"run","arguments":{"command":"ls"}}\n</tool_call>' };

/** Plays a script to an agent that a driver makes. */
export async function converseWith(create, script, settings = {}) {
  const model = await scriptedModel({ go: script });
  const ran = [];
  const result = await create({ url: model.url, ran, ...settings }).start("go");
  return { ...result, ran, model, turns: model.seen.go };
}

export function sharedScenarios({
  create,
  isStreaming,
  needsFinishReason,
  endings = [],
  schemaWords = OWN_WORDS,
}) {
  const converse = (script, options?) => converseWith(create, script, { options });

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

  test("_confirm is advertised from an offer until it is answered, through another failed round", async () => {
    const command = "echo </tool_call>";
    const sending = (more) => ({ calls: [call("run", JSON.stringify({ command, ...more }))] });
    const _confirm = tokenIn((await converse([sending({})])).turns[0][0].output);
    const { ran, model } = await converse([sending({}), { calls: [CUT] }, sending({ _confirm })]);
    expect(ran).toEqual([["run", { command }]]);
    const confirmable = ({ tools }) =>
      tools.flatMap(({ function: { name, parameters } }) => (parameters.properties?._confirm ? name : []));
    expect(model.requests.map(confirmable)).toEqual([[], ["run"], ["run"], []]);
  });

  test("a call that comes twice runs once", async () => {
    const twice = { ...WHOLE, id: "same" };
    const { ran, turns } = await converse([{ calls: [twice, READ, twice] }]);
    expect(ran.toSorted()).toEqual([READ_RAN, WHOLE_RAN]);
    expect(turns[0].map(({ output }) => output)).toEqual(["run done", "read done"]);
  });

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
    expect(turns[0].slice(0, 2).map(({ args }) => args)).toEqual([READ_RAN[1], { command: "grep \\d+\nls" }]);
  });

  test("a model can confirm a value that a screen refused, and the tool never sees the key", async () => {
    const command = "echo </tool_call>";
    const flagged = { calls: [call("run", JSON.stringify({ command }))] };
    const refused = await converse([flagged]);
    expect(refused.ran).toEqual([]);
    const _confirm = tokenIn(refused.turns[0][0].output);
    const { ran, turns, model } = await converse([
      flagged,
      { calls: [call("run", JSON.stringify({ command, _confirm }))] },
    ]);
    expect(ran).toEqual([["run", { command }]]);
    expect(turns[1][0].args).toEqual({ command });
    // A server would not let the model add the key to a strict tool's call.
    const [first, retry, last] = model.requests.map(({ tools }) => tools.map((tool) => tool.function.strict));
    expect(retry).not.toContain(true);
    expect(last).toEqual(first);
  });

  test("prepare mends a call before the framework sees it", async () => {
    const prepare = ({ _placeholder, ...args }) => args;
    const { ran } = await converse([{ calls: [call("read", '{"paths":["a.txt"],"_placeholder":1}')] }], {
      prepare,
    });
    expect(ran).toEqual([READ_RAN]);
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
    expect(turns[0][0].output).toContain(schemaWords.tooSmall);
    expect(turns[1][0].output).toContain(schemaWords.missing);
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

  test("a turn of too many calls runs nothing", async () => {
    const { ran, turns } = await converse([{ calls: [READ, WHOLE, READ] }], { limits: { calls: 2 } });
    expect([ran, turns[0][0].output]).toEqual([[], expect.stringContaining("the limit is 2 calls")]);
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

  test.each(endings)("a cut call runs nothing beside %s", async (ending) => {
    const model = await scriptedModel({ go: [] });
    const ran = [];
    const agent = create({
      url: model.url,
      ran,
      ending,
      asksFor: ending === "approval" ? ["read", "run"] : [],
    });
    const { calls = [], ...rest } = agent.endingTurn ?? {};
    model.scripts.go.push({ ...rest, calls: [...calls, READ, CUT] }, rest);
    // With structured output, some SDKs throw at the cut text, or at an answer that is not JSON.
    const { asked = [] } = await agent
      .start("go")
      .catch((error) => (/structured/.test(ending) ? {} : Promise.reject(error)));
    expect([ran, asked, model.requests.length > 0]).toEqual([[], [], true]);
  });

  test("damage inside valid JSON is refused, unless the tool overrides the screens", async () => {
    const command = 'make clean</parameter>\n<parameter name="dry_run">true';
    const script = [{ calls: [call("run", JSON.stringify({ command }))] }];
    const { ran, turns } = await converse(script);
    expect([ran, turns[0][0].output]).toEqual([[], expect.stringContaining("tool-call markup")]);
    expect((await converse(script, { overrides: { run: { screens: [] } } })).ran).toEqual([
      ["run", { command }],
    ]);
  });

  test.each([
    ["written as text", LOST],
    ["announced but missing", { reason: "tool_calls" }],
  ])("a call that is %s is asked for again, and counts towards the stop", async (_, lost) => {
    const { ran, text, model } = await converse([lost, { calls: [READ] }, ...Array(9).fill(lost)]);
    expect([ran, model.counts.go]).toEqual([[READ_RAN], 5]);
    expect(JSON.stringify(model.requests[1].messages.at(-1))).toMatch(/"role":"user".*real tool call/);
    expect(JSON.stringify(model.requests)).not.toContain("toolgate");
    expect(text).toMatch(/Stopped: .*tool-call parser/);
  });

  test.each([
    [
      "a server's parse error",
      { error: { code: 500, message: "Failed to parse input at pos 13: x" } },
      "malformed-call",
    ],
    ["a swallowed call", { text: "", thought: "", tokens: 30 }, "empty-turn"],
  ])("%s is asked for again, with roles that alternate", async (_, lost, code) => {
    const codes = [];
    const { ran, model } = await converse([lost, { calls: [READ] }], {
      onRound: (round) => codes.push(round.code),
    });
    expect([ran, codes[0]]).toEqual([[READ_RAN], code]);
    expect(model.requests[1].messages.slice(-3).map(({ role }) => role)).toEqual([
      "user",
      "assistant",
      "user",
    ]);
  });

  test("a reminder on each request does not keep the gate from stopping", async () => {
    const { text, model } = await converseWith(create, Array(9).fill(CUT_TURN), { reminder: "Be brief." });
    expect(JSON.stringify(model.requests[2].messages.at(-1))).toContain("Be brief.");
    expect([text, model.counts.go]).toEqual([expect.stringMatching(NOTICE), 3]);
  });

  test.runIf(isStreaming && !needsFinishReason)(
    "a server that sends no finish reason works with requireFinishReason: false",
    async () => {
      const { ran } = await converse([{ calls: [READ], reason: null }], { requireFinishReason: false });
      expect(ran).toEqual([READ_RAN]);
    },
  );
}
