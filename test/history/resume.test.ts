import { runRound } from "toolgate";
import { expect, test } from "vitest";
import { gate, readTurn } from "../providers/exchange.js";
import { wires } from "../providers/wires/index.js";
import { loopback } from "../support/loopback.js";
import { accepted } from "./rules.js";

const JOBS = ["a", "b", "c"];
const KILLED = new Error("killed");

/** It sends two jobs at a time. Of one whose outcome is unknown it asks first, so that none is done twice. */
function modelOf(wire) {
  return (body, step) => {
    const calls = accepted(wire.name, body.messages ?? body.contents ?? body.input);
    const told = (words) => calls.some(({ answer }) => answer.includes(words));
    const isUnknown = (job) =>
      calls.some(({ args, answer }) => args.command === `do ${job}` && answer.includes("may have run"));
    const next = JOBS.filter((job) => !told(`${job} is done`)).slice(0, 2);
    const commands = next.map((job) =>
      isUnknown(job) && !told(`${job} is not done`) ? `check ${job}` : `do ${job}`,
    );
    const sent = commands.map((command, at) => ({
      id: `call_${step}_${at}`,
      name: "run",
      text: JSON.stringify({ command }),
    }));
    return wire.whole({ calls: sent, reason: wire.reasons[sent.length > 0 ? "calls" : "text"], tokens: 7 });
  };
}

/** A loop that stores the model's turn before it runs it, one message at a time. It is killed at `world.killAt`. */
async function loop(wire, url, world) {
  function step() {
    if (world.steps++ === world.killAt) throw KILLED;
  }
  function store(messages) {
    for (const message of messages) {
      step();
      world.stored.push(JSON.stringify(message));
    }
  }
  function handler({ command }) {
    const [verb, job] = command.split(" ");
    if (verb === "do") world.done.push(job);
    return `${job} is ${world.done.includes(job) ? "done" : "not done"}`;
  }
  for (;;) {
    const { messages } = wire.adapter.mend(world.stored.map((line) => JSON.parse(line)));
    const turn = await readTurn(wire, "whole", url, messages);
    const round = await gate.checkRound(turn, { failedRounds: 0 });
    const said = [turn.message].flat();
    store(said);
    const results = [];
    for (const call of round.calls) {
      step();
      results.push(...(await runRound({ ...round, calls: [call] }, handler)));
    }
    store(wire.adapter.reply(turn, round, results).slice(said.length));
    if (round.action === "done") return;
  }
}

test.each(wires)(
  "$name: a loop that is killed at each of its steps resumes, and does each job once",
  async (wire) => {
    const { url } = await loopback(modelOf(wire));
    const worldOf = (killAt) => ({ killAt, steps: 0, done: [], stored: [JSON.stringify(wire.user("Go."))] });
    const whole = worldOf(-1);
    await loop(wire, url, whole);
    expect(whole.steps).toBeGreaterThan(7);
    for (let killAt = 0; killAt < whole.steps; killAt++) {
      const world = worldOf(killAt);
      await expect(loop(wire, url, world)).rejects.toBe(KILLED);
      await loop(wire, url, world);
      expect(world.done.toSorted(), `killed at step ${killAt}`).toEqual(JOBS);
    }
  },
);
