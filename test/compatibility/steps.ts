// The runs whose every step is kept in `fixtures/stored`, and how to go on from one.
import { existsSync, readdirSync } from "node:fs";
import { CUT, CUT_TURN, READ, WHOLE } from "../frameworks/scripted.js";
import { call } from "../providers/loop.js";
import { jsonLines } from "../support/fixtures.js";

const STORED = new URL("../../fixtures/stored/", import.meta.url);

/** The lines of one kind of file, from each release that wrote it. */
export function storedLines(file) {
  return readdirSync(STORED)
    .filter((release) => existsSync(new URL(`${release}/${file}.jsonl`, STORED)))
    .flatMap((release) => jsonLines(`stored/${release}/${file}.jsonl`).map((line) => ({ release, ...line })));
}

const RETRY = { calls: [WHOLE] };

/** `runs` is what the whole run should have run. The first release knew a lost call only by such a reason. */
export const ROUNDS = {
  good: { script: [{ calls: [READ] }], runs: ["read"] },
  failed: { script: [CUT_TURN, RETRY], runs: ["run"] },
  "failed beside a good call": {
    script: [CUT_TURN, RETRY],
    runs: ["read", "run"],
    options: { siblings: "run" },
  },
  lost: { script: [{ reason: "malformed_function_call" }, RETRY], runs: ["run"] },
};

const cutTurn = ({ reasons }) => ({
  calls: [READ, { ...CUT, closed: { command: "rm -rf /srv" } }],
  reason: reasons.cut,
});

/** The runs of agent-kit, whose scripts depend on the format of its model. */
export const AGENT_KIT_ROUNDS = {
  good: { script: () => [{ calls: [READ] }] },
  failed: { script: (wire) => [cutTurn(wire), RETRY] },
  "failed beside a good call": { script: (wire) => [cutTurn(wire), RETRY], options: { siblings: "run" } },
  lost: { script: ({ reasons }) => [{ reason: reasons.malformed ?? "tool_calls" }, RETRY] },
  stopped: { script: (wire) => Array(3).fill(cutTurn(wire)) },
};

/** The calls of the round of `steps` whose checkpoints are kept. */
export const JOBS = [call("a", "call_1"), call("b", "call_2")];

/** A LangGraph thread as it was after each of its checkpoints. */
function checkpointsOf([thread, , { storage, writes }]) {
  const all = Object.entries(storage[thread][""]);
  return all.map((_, index) => {
    const kept = Object.fromEntries(all.slice(0, index + 1));
    const isEarlier = ([key]) => all.slice(0, index).some(([id]) => key.includes(id));
    return [
      thread,
      0,
      {
        storage: { [thread]: { "": kept } },
        writes: Object.fromEntries(Object.entries(writes).filter(isEarlier)),
      },
    ];
  });
}

/** What `resume` of a driver takes, for each step of a stored run. */
export function stepsOf({ driver, saved }) {
  if (driver.startsWith("Lang")) return checkpointsOf(saved);
  if (driver.startsWith("OpenAI")) return saved;
  const said = saved.slice(0, -1);
  return said.flatMap(({ role }, index) => (role === "assistant" ? [] : [said.slice(0, index + 1)]));
}
