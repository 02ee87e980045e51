import { createGate, runRound } from "toolgate";
import { array, object, string } from "../support/checks.js";
import { loopback } from "../support/loopback.js";
import { acceptTools } from "./wires/definitions.js";

export const gate = createGate({
  read: object({ paths: array(string) }, { required: ["paths"] }),
  run: object({ command: string }, { required: ["command"] }),
});

export const CAP = 100;

/** Asks through the real SDK, and reads the response as a user would. */
export async function readTurn(wire, mode, url, history = [wire.user("Go.")], options = {}) {
  const response = await wire.ask(url, history, wire.adapter.tools(gate), mode === "streamed");
  const read = mode === "streamed" ? wire.adapter.readStream : wire.adapter.read;
  return read(response, { maxOutputTokens: CAP, ...options });
}

/** The turn that an adapter makes of one scripted body. */
export async function turnFrom(wire, mode, body, options?) {
  return readTurn(wire, mode, (await loopback(() => body)).url, undefined, options);
}

/** Checks and runs a turn. Gives the round, what ran, and the messages to append. */
export async function play(adapter, turn, { using = gate, output = ({ name }) => `${name} done` } = {}) {
  const ran = [];
  const round = await using.checkRound(turn, { failedRounds: 0 });
  const results = await runRound(round, (args, { call }) => {
    ran.push([call.name, args]);
    return output(call);
  });
  return { round, ran, replies: adapter.reply(turn, round, results) };
}

/** One scripted turn and its follow-up request. `history` is what the provider's checks found in that request. */
export async function exchange(wire, mode, script) {
  let history = [];
  const server = await loopback((body, index) => {
    acceptTools(wire, body);
    if (index === 0) return wire[mode]({ tokens: 7, ...script });
    history = wire.accept(body);
    return wire[mode]({ calls: [], reason: wire.reasons.text, tokens: 7 });
  });
  const turn = await readTurn(wire, mode, server.url);
  const played = await play(wire.adapter, turn);
  const next = await readTurn(wire, mode, server.url, [wire.user("Go."), ...played.replies]);
  return { ...played, turn, next, history, request: server.requests[0] };
}
