import { randomBytes } from "node:crypto";
import { createGate, runRound } from "../dist/index.js";
import { portableContent } from "../dist/kit.js";
import { heapGrowth } from "../test/providers/soak.js";
import { jsonTools } from "../test/support/fixtures.js";
import { APIS, historyOf } from "./mend.js";
import { judged, printTable } from "./report.js";
import { median, timeOf } from "./timing.js";

const MOST_MS = 10;
const MOST_GROWTH_MB = 10;
const gate = createGate(jsonTools);
const HISTORY_KEYS = { responses: "input", interactions: "input", gemini: "contents" };

/** Five turns whose results are an image of 1 MB each. */
async function imageTurns([adapter, responseOf]) {
  const messages = [];
  for (let count = 0; count < 5; count++) {
    const turn = adapter.read(responseOf(`image_${count}`, { path: "a.png", content: "" }));
    const round = gate.checkRoundSync(turn, { failedRounds: 0 });
    const image = { mimeType: "image/png", data: randomBytes(1e6).toString("base64") };
    messages.push(...adapter.reply(turn, round, await runRound(round, () => portableContent([image]))));
  }
  return messages;
}

/** The median time of a whole step, with a server and a handler that take none. */
async function stepTime(api, [adapter, responseOf], history) {
  let count = 0;
  const steps = adapter.steps(
    gate,
    (tools) => ({
      [HISTORY_KEYS[api] ?? "messages"]: history,
      tools,
      config: { tools },
      toolConfig: { tools },
    }),
    () => responseOf(`new_${count}`, { path: `${count++}.ts`, content: "" }),
  );
  async function step() {
    const { round, run } = (await steps.next()).value;
    if (round.action !== "run") throw new Error(`A good call of ${api} did not run.`);
    history.push(...(await run(() => "Done.")));
  }
  const times = [];
  while (times.length < 61) times.push(await timeOf(step));
  const time = median(times.slice(20));
  return judged(time.toFixed(1), time < MOST_MS);
}

export async function stepping() {
  const table = [];
  for (const [api, way] of Object.entries(APIS)) {
    const history = [...(await historyOf(way, 1000, 400)), ...(await imageTurns(way))];
    table.push({
      API: api,
      "In memory": await stepTime(api, way, [...history]),
      "Read back from JSON": await stepTime(api, way, JSON.parse(JSON.stringify(history))),
    });
  }
  printTable("Milliseconds that a step adds, with 1,000 messages and 5 MB of images", table);

  const row = async (runs) => {
    const growth =
      (await heapGrowth({ steps: 100_000, stepsInRun: runs === 1 ? 1e9 : 100_000 / runs })) / 1e6;
    return { Runs: runs, "Growth of the heap, MB": judged(growth.toFixed(1), growth < MOST_GROWTH_MB) };
  };
  printTable("steps, after 100,000 steps under one signal", await Promise.all([row(1), row(10_000)]));
}
