// Each feature that a framework's own manual lists, run with the gate and without it, on good calls.
import { expect, test } from "vitest";
import { chatWire } from "../../providers/wires/chat.js";
import { jsonBody, loopback } from "../../support/loopback.js";
import { call, READ, turnAt, WHOLE } from "../scripted.js";

export const calling = (name, args = {}) => ({ calls: [call(name, JSON.stringify(args))] });
const TWO_CALLS = [{ calls: [READ] }, { calls: [WHOLE] }];

const UUID = /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/g;

async function recordOf({ script = TWO_CALLS, run, replacer }, gate) {
  const { url, requests } = await loopback((body, index) => {
    const turn = { thought: "", ...turnAt(script, index), id: `completion_${index}` };
    if (turn.error) return { ...jsonBody({ error: turn.error }), status: turn.error.code };
    return chatWire[body.stream ? "streamed" : "whole"](turn);
  });
  const ran = [];
  const seen = await run({ url, ran, gate });
  return JSON.parse(JSON.stringify({ requests, ran, seen }, replacer).replace(UUID, "uuid"));
}

/**
 * A feature's `run({ url, ran, gate })` gives what the application sees, and `gate` is the gate's options, if there is to be
 * one. The model plays `script`, and then answers in words. `runs` is how many entries `ran` must get, and
 * `replacer` takes out of the JSON of a run what may differ.
 */
export function besideBare(features) {
  test.each(Object.entries(features))("%s", async (_, feature) => {
    const bare = await recordOf(feature);
    expect(bare.ran).toHaveLength(feature.runs ?? 2);
    const actions = [];
    const onRound = ({ action }) => actions.push(action);
    for (const mode of ["enforce", "observe"])
      expect(await recordOf(feature, { mode, onRound })).toEqual(bare);
    expect(actions.length).toBeGreaterThan(0);
    expect(actions.filter((action) => action !== "run" && action !== "done")).toEqual([]);
  });
}
