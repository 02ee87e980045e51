import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { pieces } from "../properties/generators/values.js";
import { deepFreeze } from "../support/checks.js";
import { loopback } from "../support/loopback.js";
import { CAP, gate, play, readTurn, turnFrom } from "./exchange.js";
import { wires } from "./wires/index.js";

const calls = [
  { id: "call_1", name: "read", text: String.raw`{"paths":["é😀.txt","a\"b\\","{}"]}` },
  { id: "call_2", name: "run", text: String.raw`{"command": "echo '}{' \u00e9"}` },
];
const RAN = calls.map(({ name, text }) => [name, JSON.parse(text)]);

describe.each(wires)("$name", (wire) => {
  const script = { calls, reason: wire.reasons.calls, tokens: 7 };
  const body = wire.streamed(script);

  async function recorded() {
    const events = [];
    const turn = await turnFrom(wire, "streamed", body, { onEvent: (event) => events.push(event) });
    return { events, turn };
  }

  test("gives the same turn wherever the deltas and the bytes are split", async () => {
    const expected = await turnFrom(wire, "streamed", body);
    expect((await play(wire.adapter, expected)).ran).toEqual(RAN);
    const lengths = (max) => fc.array(fc.integer({ min: 1, max }), { minLength: 1, maxLength: 8 });
    await fc.assert(
      fc.asyncProperty(lengths(12), lengths(300), async (deltaLengths, byteLengths) => {
        const { type, chunks } = wire.streamed(script, (text) => pieces(text, deltaLengths));
        const bytes = Buffer.concat(chunks.map((chunk) => Buffer.from(chunk)));
        expect(await turnFrom(wire, "streamed", { type, chunks: pieces(bytes, byteLengths) })).toEqual(
          expected,
        );
      }),
      { seed: 1, numRuns: 15 },
    );
  });

  test("agrees with the whole response on the messages to append", async () => {
    const replies = async (mode) =>
      (await play(wire.adapter, await turnFrom(wire, mode, wire[mode](script)))).replies;
    const json = (value) =>
      JSON.parse(JSON.stringify(value, (_, held) => (ArrayBuffer.isView(held) ? [...held] : held)));
    expect(json(await replies("streamed"))).toEqual(json(await replies("whole")));
  });

  test("runs nothing if the events stop anywhere before the end marker", async () => {
    const { events } = await recorded();
    // Usage follows the end marker in these two formats.
    const marker = events.length - (["chat", "converse"].includes(wire.name) ? 2 : 1);
    for (let count = 0; count <= marker; count++) {
      const { round, ran } = await play(wire.adapter, await wire.adapter.readStream(events.slice(0, count)));
      expect(ran).toEqual([]);
      expect(round.action === "retry" || round.complete === false).toBe(true);
    }
    expect(
      (await play(wire.adapter, await wire.adapter.readStream(events.slice(0, marker + 1)))).ran,
    ).toEqual(RAN);
  });

  test("changes neither the events nor the turn, which can be stored until the reply", async () => {
    const { events, turn } = await recorded();
    const again = deepFreeze(await wire.adapter.readStream(deepFreeze(events), { maxOutputTokens: CAP }));
    expect(again).toEqual(turn);
    expect((await play(wire.adapter, structuredClone(again))).replies).toEqual(
      (await play(wire.adapter, again)).replies,
    );
  });

  test("lets a transport error through", async () => {
    const { url } = await loopback(() => ({ ...body, chunks: body.chunks.slice(0, -3), ending: "reset" }));
    await expect(readTurn(wire, "streamed", url)).rejects.toThrow(/terminated|aborted|reset|connection/i);
  });

  test("names itself when it is given the wrong thing", async () => {
    const { adapter, name } = wire;
    for (const wrong of [undefined, "text", {}, Promise.resolve()]) {
      expect(() => adapter.read(wrong)).toThrow(`${name}.read takes`);
      await expect(adapter.readStream(wrong)).rejects.toThrow(`${name}.readStream takes`);
      expect(() => adapter.tools(wrong)).toThrow(`${name}.tools takes`);
    }
    await expect(adapter.readStream([{ foreign: true }])).rejects.toThrow(`${name}.readStream takes`);
    const { turn } = await recorded();
    const round = await gate.checkRound(turn, { failedRounds: 0 });
    expect(() => adapter.reply(turn, round, [])).toThrow(`${name}.reply takes`);
  });
});

test.each(wires.filter(({ name }) => ["chat", "responses", "messages"].includes(name)))(
  "$name: a stream that is aborted ends quietly, and runs nothing",
  async (wire) => {
    const { type, chunks } = wire.streamed({ calls, isDropped: true, reason: wire.reasons.calls });
    const { url } = await loopback(() => ({ type, chunks, ending: "hang" }));
    const stream = await wire.ask(url, [wire.user("Go.")], [], true);
    const onEvent = (event) => JSON.stringify(event).includes("call_2") && stream.controller.abort();
    const { round, ran } = await play(wire.adapter, await wire.adapter.readStream(stream, { onEvent }));
    expect(ran).toEqual([]);
    expect(round.calls.map(({ error }) => error.category)).toEqual(["interrupted", "interrupted"]);
  },
);
