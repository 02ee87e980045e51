import { fork } from "node:child_process";
import { once } from "node:events";
import { Agent, createServer, request } from "node:http";
import { text } from "node:stream/consumers";
import { callEvents, chatRequest, completion, GOOD, JSON_TYPE, STREAM_TYPE } from "../test/cli/chat.js";
import { body, events } from "./fetch.js";
import { judged, printTable } from "./report.js";
import { median, timeOf } from "./timing.js";

const MOST_ADDED_MS = 10;
const STREAMS = 200;
const REQUESTS = 100_000;
const WARM_UP = 5000;
const MOST_GROWTH_MB = 5;

const REPORT_MEMORY = "process.on('message', () => { gc(); gc(); process.send(process.memoryUsage()) })";

/** Runs a task with a server on loopback, and the built command in front of it in a process of its own. */
async function withProxy(answer, task) {
  const server = createServer(async (incoming, response) => answer(response, await text(incoming)));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const direct = `http://127.0.0.1:${server.address().port}`;
  const child = fork(new URL("../dist/cli.js", import.meta.url), ["proxy", direct, "--port", "0"], {
    execArgv: ["--expose-gc", "--import", `data:text/javascript,${REPORT_MEMORY}`],
    stdio: ["ignore", "pipe", "ignore", "ipc"],
  });
  const agent = new Agent({ keepAlive: true });
  const open = async (url, sent) =>
    (await once(request(`${url}/chat/completions`, { method: "POST", agent }).end(sent), "response"))[0];
  const memory = async () => {
    child.send("memory");
    return (await once(child, "message"))[0];
  };
  try {
    return await task({ direct, proxied: `${await once(child.stdout, "data")}`.trim(), open, memory });
  } finally {
    child.kill("SIGKILL");
    agent.destroy();
    server.close();
  }
}

async function callIn(response, words) {
  if (!(await text(response)).includes(words)) throw new Error("The proxy did not pass the call.");
}

function addedTime() {
  function answer(response) {
    response.writeHead(200, STREAM_TYPE);
    for (const event of events) response.write(event);
    response.end();
  }
  return withProxy(answer, async ({ direct, proxied, open }) => {
    const [bare, gated] = [direct, proxied].map(
      (url) => async () => callIn(await open(url, body), "tool_calls"),
    );
    await timeOf(gated, 200);
    const added = [];
    for (let round = 0; round < 51; round++) added.push((await timeOf(gated, 5)) - (await timeOf(bare, 5)));
    return median(added);
  });
}

/** The server ends no stream until every client has the first word of its own. */
function openStreams() {
  const held = [];
  const answer = (response) => held.push(response.writeHead(200, STREAM_TYPE)) && response.write(events[0]);
  return withProxy(answer, async ({ proxied, open, memory }) => {
    const begin = async () => {
      const response = await open(proxied, body);
      await once(response, "readable");
      return response;
    };
    const responses = await Promise.all(Array.from({ length: STREAMS }, begin));
    const { rss } = await memory();
    for (const response of held) response.end(Buffer.concat(events.slice(1)));
    const texts = await Promise.all(responses.map(text));
    return { whole: texts.filter((one) => one.includes(`${events.at(-1)}`)).length, rss };
  });
}

/** Half of the requests are streamed. One in ten is a stream that its client leaves. */
function growth() {
  function answer(response, sent) {
    const { stream, user } = JSON.parse(sent);
    if (user === "leaves") response.writeHead(200, STREAM_TYPE).write(events[0]);
    else if (stream) response.writeHead(200, STREAM_TYPE).end(callEvents(GOOD));
    else response.writeHead(200, JSON_TYPE).end(completion(GOOD));
  }
  return withProxy(answer, async ({ proxied, open, memory }) => {
    async function client(count) {
      for (let at = 0; at < count; at++) {
        const user = at % 10 === 0 ? "leaves" : "stays";
        const response = await open(proxied, chatRequest({ stream: at % 2 === 0, user }));
        if (user === "leaves") response.destroy();
        else await callIn(response, "/srv/cache/x");
      }
    }
    async function memoryAfter(requests) {
      await Promise.all(Array.from({ length: 10 }, () => client(requests / 10)));
      const { heapUsed, external, rss } = await memory();
      return { held: heapUsed + external, rss };
    }
    const [before, after] = [await memoryAfter(WARM_UP), await memoryAfter(REQUESTS)];
    return { grown: after.held - before.held, rss: [before.rss, after.rss] };
  });
}

export async function proxying() {
  const [added, { whole, rss }, soak] = [await addedTime(), await openStreams(), await growth()];
  const inMB = (bytes, digits = 0) => (bytes / 1e6).toFixed(digits);
  const rows = {
    "Milliseconds added to a good streamed turn": judged(added.toFixed(1), added < MOST_ADDED_MS),
    [`Streams that end whole, of ${STREAMS} open at once`]: judged(whole, whole === STREAMS),
    "Resident memory with those streams open, MB": inMB(rss),
    "Growth of the heap and buffers over 100,000 requests, MB": judged(
      inMB(soak.grown, 1),
      soak.grown < MOST_GROWTH_MB * 1e6,
    ),
    "Resident memory before and after those requests, MB": soak.rss.map((bytes) => inMB(bytes)).join(" and "),
  };
  printTable(
    "The proxy",
    Object.entries(rows).map(([Measure, Result]) => ({ Measure, Result })),
  );
}
