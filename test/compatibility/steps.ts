// The runs whose every step is kept in `fixtures/stored`, and how to go on from one.
import { CUT_TURN, READ, WHOLE } from "../frameworks/scripted.js";

/** The folders of `fixtures/stored`. 0.3.0 writes format 2 too. */
export const RELEASES = ["format-1", "format-2", "0.3.0"];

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
