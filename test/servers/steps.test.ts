// `steps`, and the README's loop as it is typed there, on real servers.
import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { buildSync } from "esbuild";
import { createGate } from "toolgate";
import { describe, expect, test } from "vitest";
import { scratchFolder } from "../cli/run.js";
import { requests } from "../providers/wires/requests.js";
import { root, snippets } from "../support/snippets.js";
import {
  apis,
  confirmingModels,
  GO,
  grammarBreaker,
  hermes,
  relay,
  servers,
  step,
  tools,
} from "./clients.js";

const [llama, ollama] = servers;
const WHOLE = hermes('{"path": "/srv/cache/old"}');

/** Runs a loop until a call has run, or to its end. */
async function loop(
  { url },
  { api, stream },
  { cap = 400, options = {}, moreTools = [], history = [GO] } = {},
) {
  const base = api === "chat" || api === "responses" ? `${url}/v1` : url;
  const { build, send } = requests[api](base, stream, "playback");
  const [ran, rounds, turns] = [[], [], []];
  const request = (definitions) => build(history, [...definitions, ...moreTools], cap);
  for await (const { turn, round, run } of apis[api].adapter.steps(
    createGate(tools),
    request,
    send,
    options,
  )) {
    rounds.push(round);
    turns.push(turn);
    history.push(...(await run((args) => `${ran.push(args)}`)));
    if (ran.length > 0) break;
  }
  return { ran, rounds, turns, actions: rounds.map(({ action }) => action) };
}

describe.each(servers)("$name", ({ start, ways }) => {
  test("a write that the cap cuts is asked for again until the run stops", async () => {
    const server = await start(WHOLE);
    for (const way of ways) {
      const { ran, rounds, actions } = await loop(server, way, { cap: 15 });
      expect([ran, actions], JSON.stringify(way)).toEqual([[], ["retry", "retry", "stop"]]);
      expect(rounds[0].feedback ?? rounds[0].calls[0].feedback).toContain("cut off");
    }
  });

  test("text arrives in pieces, and a prompt that is cached counts whole", async () => {
    const server = await start("It is all done.");
    const counts = new Set();
    for (const way of [...ways, ...ways]) {
      const pieces = [];
      const { turns } = await loop(server, way, { options: { onText: (delta) => pieces.push(delta) } });
      expect([pieces.join(""), pieces.length > 1], JSON.stringify(way)).toEqual([
        "It is all done.",
        way.stream,
      ]);
      expect(turns[0].inputTokens, JSON.stringify(way)).toBeGreaterThan(100);
      counts.add(`${way.api} ${turns[0].inputTokens}`);
    }
    expect([...counts]).toHaveLength(ways.length / 2);
  });

  test("an abort in the middle of a stream runs nothing", async () => {
    for (const way of ways.filter(({ stream }) => stream)) {
      // After an abort Ollama may never answer again, so each way gets a server of its own.
      const server = await start(`Let me look at that first. ${WHOLE}`);
      const person = new AbortController();
      const options = { signal: person.signal, onEvent: () => person.abort() };
      expect(await loop(server, way, { options })).toMatchObject({
        ran: [],
        rounds: [{ action: "done", complete: false }],
      });
    }
  });

  test("a model gets a flagged value through with _confirm", async () => {
    const { args, first, second } = await confirmingModels(start);
    for (const way of ways) {
      const { ran, actions } = await loop(await relay(first, second), way);
      expect([ran, actions], JSON.stringify(way)).toEqual([[args], ["retry", "run"]]);
    }
    // Unless the key is advertised, llama.cpp's grammar does not let the model say it.
    if (start === llama.start) expect((await step(second, ways[0])).ran).not.toEqual([args]);
  });

  test("the README's loop runs a whole call, and never a cut one", async () => {
    const folder = scratchFolder();
    const { code } = snippets("ts").find(
      ({ page, code }) => page === "README.md" && code.includes(".steps("),
    );
    const stdin = { contents: code, loader: "ts", resolveDir: root };
    buildSync({ stdin, bundle: true, format: "esm", platform: "node", outfile: join(folder, "loop.mjs") });
    writeFileSync(join(folder, "package.json"), '{"name":"sample"}');
    const saying = (text) => start(text, undefined, "your-model");
    async function outputOf(...models) {
      const server = await relay(...models);
      const env = { OPENAI_BASE_URL: `${server.url}/v1`, OPENAI_API_KEY: "dummy" };
      const { stdout } = await promisify(execFile)(process.execPath, ["loop.mjs"], { cwd: folder, env });
      return { stdout, told: server.requests.at(-1).messages.map(({ content }) => content) };
    }
    const longPath = Array.from({ length: 1100 }, (_, index) => `${index}`.padStart(4, "x")).join("");
    const [cut, whole] = [longPath, "package.json"].map((path) => hermes(`{"path": "${path}"}`, "read_file"));
    const models = [await saying(cut), await saying(whole), await saying("It is a sample.")];
    const { stdout, told } = await outputOf(...models);
    expect(told.filter((text) => /cut off|"sample"/.test(text))).toEqual([
      expect.stringMatching(/cut off.*at most \d+ characters/s),
      '{"name":"sample"}',
    ]);
    expect(stdout.trim()).toBe("It is a sample.");
  });
});

test.each([
  ["llama.cpp", llama, hermes('{"path": "/srv/"x"/y"}'), "hermes"],
  ["Ollama", ollama, '<|channel|>commentary to=functions.remove<|message|>{"path": "/srv/"x"/y"}', "harmony"],
])("%s's parse error is a failed round", async (_, { start, ways }, text, format) => {
  const server = await start(text, format);
  for (const way of ways) {
    const { rounds } = await loop(server, way, { moreTools: grammarBreaker(apis[way.api].adapter) });
    expect(
      rounds.map(({ code }) => code),
      JSON.stringify(way),
    ).toEqual(Array(3).fill("malformed-call"));
  }
});

test("under Mistral's rule for roles, the person can speak again after results, and twice in a row", async () => {
  const server = await llama.start(WHOLE, "alternating");
  for (const way of llama.ways) {
    const history = [GO];
    await loop(server, way, { history });
    history.push(GO, GO);
    expect((await loop(server, way, { history })).actions, JSON.stringify(way)).toEqual(["run"]);
  }
});
