// What happens while a stream is still open: previews, stopping early and cancelling.

import { createGate } from "toolgate";
import { describe, expect, test } from "vitest";
import { loopback } from "../support/loopback.js";
import { gate, play, readTurn, turnFrom } from "./exchange.js";
import { wires } from "./wires/index.js";

const READ = { id: "call_1", name: "read", text: '{"paths":["a.txt"]}' };
const run = (text, name = "run") => ({ id: "call_2", name, text });
const LONG = "x".repeat(2000);
const inHundreds = (text) => text.match(/.{1,100}/gs) ?? [];

describe.each(wires)("$name", (wire) => {
  const hasDeltas = wire.textIn.includes("streamed");
  const script = (calls, more = {}) => ({ calls, reason: wire.reasons.calls, tokens: 7, ...more });

  /** Reads a stream that the server never ends, waits for the client to close it, and sends the follow-up. */
  async function leave(calls, options, using = gate) {
    const server = await loopback((_, index) =>
      index === 0
        ? { ...wire.streamed(script(calls, { isDropped: true }), inHundreds), ending: "hang" }
        : wire.whole(script([], { reason: wire.reasons.text })),
    );
    const request = new AbortController();
    const events = await wire.ask(
      server.url,
      [wire.user("Go.")],
      wire.adapter.tools(gate),
      true,
      request.signal,
    );
    const turn = await wire.adapter.readStream(events, {
      signal: request.signal,
      ...options,
      ...(wire.needsAbortSignal && { onStop: () => request.abort() }),
    });
    await server.closed[0];
    const played = await play(wire.adapter, JSON.parse(JSON.stringify(turn)), { using });
    await readTurn(wire, "whole", server.url, [wire.user("Go."), ...played.replies]);
    return { ...played, turn, followUp: server.requests[1] };
  }

  test("a preview grows with each call", async () => {
    const seen = [];
    const onPreview = ({ snapshot, ...event }) => seen.push({ ...event, args: snapshot() });
    const body = wire.streamed(script([READ, run('{"command":"echo one two three"}')]));
    expect(await turnFrom(wire, "streamed", body, { onPreview })).toEqual(
      await turnFrom(wire, "streamed", body),
    );
    expect(seen.findLast(({ index }) => index === 0)).toMatchObject({
      id: "call_1",
      name: "read",
      args: { paths: ["a.txt"] },
    });
    expect(seen.at(-1)).toMatchObject({
      index: 1,
      id: "call_2",
      name: "run",
      args: { command: "echo one two three" },
    });
    const texts = seen
      .flatMap(({ changes }) => changes)
      .filter(({ path }) => path[0] === "command")
      .map(({ value, append }) => value ?? append);
    expect([texts.join(""), texts.length > 1]).toEqual(["echo one two three", hasDeltas]);
  });

  test.each([
    ["unknown-tool", run(`{"command":"${LONG}"}`, "write"), /no tool has that name/],
    ["undeclared-key", run(`{"script":"${LONG}"}`), /"script": is not a known key/],
    ["unsafe-key", run(`{"__proto__":1,"command":"${LONG}"}`), /not allowed/],
    ...(hasDeltas
      ? [
          ["expected-comma", run(`{"command":"say "hi" ${LONG}"}`), /quote inside a string/],
          ["duplicate-key", run(`{"command":"a","command":"b","command":"${LONG}"}`), /appears twice/],
          [
            "too-much-whitespace",
            run(`{"command":"ls"${" \n".repeat(3000)}${LONG}`),
            /^(?!.*Send less).*white space/s,
          ],
        ]
      : []),
  ])("%s stops the stream, and the history stays valid", async (code, call, feedback) => {
    const { turn, round, ran, followUp } = await leave([READ, call], { gate });
    expect(ran).toEqual([]);
    expect(round).toMatchObject({ action: "retry", calls: [{ action: "skip" }, { error: { code } }] });
    expect(wire.accept(followUp).map(({ output }) => output)).toEqual([
      expect.stringContaining("was fine"),
      expect.stringMatching(feedback),
    ]);
    if (hasDeltas) expect(JSON.stringify(turn.calls)).not.toContain(LONG.slice(0, 200));
  });

  test.runIf(hasDeltas)("white space inside a string is no runaway", async () => {
    const command = `a${" ".repeat(5000)}b`;
    const turn = await turnFrom(
      wire,
      "streamed",
      wire.streamed(script([run(JSON.stringify({ command }))]), inHundreds),
      { gate },
    );
    expect((await play(wire.adapter, turn)).ran).toEqual([["run", { command }]]);
  });

  test("a turn of too many calls stops at the limit, and little goes back", async () => {
    const few = createGate({ read: gate.tools[0].jsonSchema }, { limits: { calls: 5 } });
    const calls = Array.from({ length: 50 }, (_, index) => ({ ...READ, id: `call_${index}` }));
    const { turn, ran, followUp } = await leave(calls, { gate: few }, few);
    expect([turn.calls.length, ran]).toEqual([6, []]);
    expect(wire.accept(followUp)).toMatchObject([
      { output: expect.stringContaining("the limit is 5 calls") },
    ]);
  });

  test("as little goes back of too many calls that came whole", async () => {
    const calls = Array.from({ length: 2001 }, (_, index) => ({ ...READ, id: `call_${index}` }));
    const { ran, replies } = await play(
      wire.adapter,
      await turnFrom(wire, "whole", wire.whole(script(calls))),
    );
    expect(ran).toEqual([]);
    expect(JSON.stringify(replies).length).toBeLessThan(1000);
  });

  test("a cancel is no failed round, and asks for nothing, even while the server is silent", async () => {
    const person = new AbortController();
    const onPreview = ({ snapshot }) => snapshot()?.command && setImmediate(() => person.abort());
    const { turn, round, ran, replies } = await leave([READ, run('{"command":"ls"}')], {
      gate,
      onPreview,
      signal: person.signal,
    });
    expect([turn.cancelled, ran]).toEqual([true, []]);
    expect(round).toEqual({ action: "done", calls: [], complete: false, failedRounds: 0 });
    expect(JSON.stringify(replies)).not.toMatch(/call_\d|again/);
  });
});
