// A refusal must lead somewhere. Each model here starts with one fault, and knows nothing but what the feedback says.
import { createGate, narrowRepairs, runRound, strictScreens } from "toolgate";
import { chat } from "toolgate/openai";
import { describe, expect, test } from "vitest";
import { object, string } from "../support/checks.js";
import { sizeIn, tokenIn } from "../support/feedback.js";
import { jsonTools } from "../support/fixtures.js";
import { installedFiles } from "../support/real-text.js";

/** Runs the manual's loop. `model` gets the last message, and gives calls as `[name, text]` or more of a choice. */
async function loop(gate, model, handler) {
  const messages = [{ role: "user", content: "Go." }];
  for (let failedRounds = 0, step = 0; step < 50; step++) {
    const {
      calls = [],
      content = null,
      finish_reason = "stop",
      usage,
    } = model(messages.at(-1).content, step);
    const tool_calls = calls.map(([name, text], at) => ({
      id: `c${step}_${at}`,
      function: { name, arguments: text },
    }));
    const turn = chat.read({
      choices: [{ message: { role: "assistant", content, tool_calls }, finish_reason }],
      usage,
    });
    const round = await gate.checkRound(turn, { failedRounds });
    messages.push(...chat.reply(turn, round, await runRound(round, handler)));
    if (round.action === "done" || round.action === "stop") return round.action;
    failedRounds = round.failedRounds;
  }
  return "endless";
}

test.each(["length", "tool_calls"])(
  "a 40 KB file is written whole through a cap of 8 KB, ending in %s",
  async (reason) => {
    const file = installedFiles(60).join("\n").slice(0, 40_000);
    const schema = object({ path: string, content: string }, { required: ["path", "content"] });
    const gate = createGate({ write: schema, append: schema });
    let [disk, size, sent, adds] = ["", Infinity, 0, false];
    function model(feedback) {
      if (feedback === "saved") sent += size;
      size = sizeIn(feedback) ?? size;
      adds ||= /further calls that add to the first/.test(feedback);
      if (sent >= file.length) return { content: "Done." };
      const text = JSON.stringify({ path: "a.js", content: file.slice(sent, sent + size) });
      const name = adds && sent > 0 ? "append" : "write";
      return {
        calls: [[name, text.slice(0, 8000)]],
        finish_reason: text.length > 8000 ? reason : "tool_calls",
      };
    }
    const handler = ({ content }, { call }) => {
      disk = call.name === "append" ? disk + content : content;
      return "saved";
    };
    expect(await loop(gate, model, handler)).toBe("done");
    expect([disk.length, disk]).toEqual([40_000, file]);
  },
);

describe("a model that follows the feedback gets its call through after", () => {
  const LS = { command: "ls" };
  const sending = (name, text, more = {}) => ({ calls: [[name, text]], ...more });
  const run = (args) => sending("run", JSON.stringify(args));
  /** It sends the right call only if the feedback has words that would tell a model how. */
  const once =
    (words, args = LS) =>
    (feedback) =>
      words.test(feedback) && run(args);
  const confirming = (command) => [
    run({ command }),
    (feedback) => run({ command, _confirm: tokenIn(feedback) }),
    { command },
  ];
  const named = (pattern, feedback) => pattern.exec(feedback)[1];
  const own = (text) => (text === "sudo ls" ? "leave out sudo" : undefined);
  const screens = [...strictScreens, own];
  const gate = createGate(jsonTools, {
    screens,
    repairs: narrowRepairs,
    noReply: "retry",
    limits: { length: 300, depth: 4, values: 9, calls: 3 },
  });

  test.each([
    ["cut-turn", sending("run", '{"co', { finish_reason: "length" }), once(/text before it short/)],
    ["cut-text", sending("run", '{"command":"ls"'), once(/quote and bracket is closed/)],
    ["interrupted", { ...run(LS), finish_reason: "content_filter" }, once(/send it again/)],
    ["expected-comma", sending("run", '{"command":"echo "a""}'), once(/must be written as \\"/)],
    ["expected-key", sending("run", '{"command":"ls", // list\n}'), once(/comments/)],
    ["expected-end", sending("run", '{"command":"ls"} Done!'), once(/send one object/)],
    ["forbidden-repair", sending("run", "{'command':'ls'}"), once(/use double quotes/)],
    [
      "duplicate-key",
      sending("run", '{"command":"ls","command":"pwd"}'),
      once(/"command".*twice.*one of them/s),
    ],
    [
      "duplicate-object",
      sending("run", '{"command":"ls"}{"command":"pwd"}'),
      once(/only the one that you mean/),
    ],
    [
      "doubtful-escape",
      sending("run", String.raw`{"command":"dir C:\Users\new"}`),
      once(/double every literal backslash/, { command: "dir C:\\Users\\new" }),
      { command: "dir C:\\Users\\new" },
    ],
    ["not-object", sending("run", '"ls"'), once(/\{"key": value\}/)],
    ["unsafe-key", sending("run", '{"command":"ls","__proto__":{}}'), once(/__proto__.*without it/s)],
    [
      "imprecise-number",
      sending("fetch_message", '{"id":9007199254740993}'),
      (feedback) => /as a string/.test(feedback) && sending("fetch_message", '{"id":"9007199254740993"}'),
      { id: "9007199254740993" },
    ],
    ["too-long", run({ command: "x".repeat(300) }), once(/limit is 300 characters/)],
    ["too-deep", run({ command: [[[[]]]] }), once(/flatter/)],
    ["too-many-values", run({ command: Array(9).fill(0) }), once(/limit is 9 values/)],
    ["too-many-calls", { calls: Array(4).fill(run(LS).calls[0]) }, once(/limit is 3 calls/)],
    [
      "unknown-tool",
      sending("runn", "{}"),
      (feedback) => sending(named(/first\): "(\w+)"/, feedback), JSON.stringify(LS)),
    ],
    [
      "undeclared-key",
      run({ cmd: "ls" }),
      (feedback) => run({ [named(/keys here are "(\w+)"/, feedback)]: "ls" }),
    ],
    ["missing-key", run({}), (feedback) => run({ [named(/"(\w+)": is required/, feedback)]: "ls" })],
    ["wrong-value", run({ command: ["ls"] }), once(/"command": expected a string/)],
    ["leaked-markup", run({ command: "ls</command><dry_run>" }), once(/each argument under its own key/)],
    ["leaked-markup", ...confirming("echo </tool_call>")],
    ["garbled-text", ...confirming("printf '\0\0'")],
    ["double-escaped", ...confirming(String.raw`export KEY=BEGIN KEY\nab cd\nef gh\nEND KEY`)],
    ["autolink", ...confirming("[a.py](http://a.py)")],
    ["over-escaped", ...confirming("echo &lt;")],
    ["placeholder", ...confirming("grep [REDACTED] log")],
    ["custom-screen", run({ command: "sudo ls" }), once(/leave out sudo/)],
    [
      "call-in-text",
      { content: '<tool_call>{"name":"run","arguments":{"command":"ls"}}' },
      once(/real tool call/),
    ],
    ["missing-call", { content: "On it.", finish_reason: "tool_calls" }, once(/real tool call/)],
    ["malformed-call", { finish_reason: "malformed_function_call" }, once(/Send the call again/)],
    ["empty-turn", { usage: { completion_tokens: 30 } }, once(/send it again/)],
    ["no-reply", {}, once(/make the next call/)],
  ])("%s", async (code, first, follow, meant = LS) => {
    const [ran, codes] = [[], []];
    const watched = {
      async checkRound(turn, state) {
        const round = await gate.checkRound(turn, state);
        codes.push(round.code ?? round.calls[0]?.error?.code);
        return round;
      },
    };
    const model = (feedback, step) =>
      ran.length > 0 ? { content: "Done." } : (step > 0 && follow(feedback)) || first;
    expect(await loop(watched, model, (args) => ran.push(args))).toBe("done");
    expect([codes, ran]).toEqual([[code, undefined, undefined], [meant]]);
  });
});
