import { gateFetch } from "../dist/fetch.js";
import { heapGrowth } from "../test/fetch/soak.js";
import { jsonTools } from "../test/support/fixtures.js";
import { judged, printTable } from "./report.js";
import { median, timeOf } from "./timing.js";

const MOST_ADDED_MS = 5;
const MOST_GROWTH_MB = 10;

const schemas = Object.values(jsonTools);
const tools = Array.from({ length: 50 }, (_, index) => ({
  type: "function",
  function: {
    name: `tool_${index}`,
    parameters: {
      ...(index === 0 ? jsonTools.run : schemas[index % schemas.length]),
      description: `Tool ${index}.`,
    },
  },
}));
export const body = JSON.stringify({
  model: "any",
  messages: [{ role: "user", content: "Go." }],
  tools,
  stream: true,
});

const event = (delta, finish_reason = null) =>
  Buffer.from(`data: ${JSON.stringify({ id: "1", choices: [{ index: 0, delta, finish_reason }] })}\n\n`);
const WORDS = 100;
const pieces = JSON.stringify({ command: "grep -rn pattern src | ".repeat(8) }).match(/.{1,4}/g);
export const events = [
  ...Array.from({ length: WORDS }, () => event({ content: "word " })),
  event({
    tool_calls: [{ index: 0, id: "c", type: "function", function: { name: "tool_0", arguments: "" } }],
  }),
  ...pieces.map((piece) => event({ tool_calls: [{ index: 0, function: { arguments: piece } }] })),
  event({}, "tool_calls"),
];

/** A server in memory. With `next`, it sends each event only after that promise. */
function server(next?) {
  return async () => {
    let at = 0;
    async function pull(controller) {
      await next?.(at);
      if (at < events.length) controller.enqueue(events[at++]);
      else controller.close();
    }
    return new Response(new ReadableStream({ pull }), { headers: { "content-type": "text/event-stream" } });
  };
}

const post = (send) => send("http://127.0.0.1/chat/completions", { method: "POST", body });

/** The most words that the server had sent and the client did not have, when the server went on after a pause. */
async function mostDelayed() {
  let [received, most] = [0, 0];
  const fetch = server(async (sent) => {
    await new Promise(setImmediate);
    most = Math.max(most, Math.min(sent, WORDS) - received);
  });
  for await (const bytes of (await post(gateFetch({ fetch }))).body)
    received += Buffer.from(bytes).toString().split("word ").length - 1;
  return most;
}

export async function fetching() {
  const [bare, gated] = [server(), gateFetch({ fetch: server() })].map(
    (send) => async () => (await post(send)).text(),
  );
  if ((await gated()).replaceAll(": toolgate\n\n", "") !== (await bare()))
    throw new Error("gateFetch changed a good turn.");
  await timeOf(gated, 200);
  const added = [];
  for (let round = 0; round < 51; round++) added.push((await timeOf(gated, 5)) - (await timeOf(bare, 5)));
  const delayed = await mostDelayed();
  printTable("gateFetch, for a good streamed turn", [
    {
      Tools: tools.length,
      Chunks: events.length,
      "Milliseconds added": judged(median(added).toFixed(1), median(added) < MOST_ADDED_MS),
      "Chunks by which text is delayed": judged(delayed, delayed === 0),
    },
  ]);
  printTable("gateFetch, after 100,000 requests", [...(await soaks(true)), ...(await soaks(false))]);
}

function soaks(stream) {
  const row = async (sharesSignal) => {
    const growth = (await heapGrowth({ requests: 100_000, stream, sharesSignal })) / 1e6;
    return {
      Answers: stream ? "Streamed" : "Whole",
      Signal: sharesSignal ? "One for all" : "None",
      "Growth of the heap, MB": judged(growth.toFixed(1), growth < MOST_GROWTH_MB),
    };
  };
  return Promise.all([row(false), row(true)]);
}
