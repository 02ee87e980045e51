// Histories that real loops wrote, and what a crash, a cancel, a second process or trimming does to them.
import fc from "fast-check";
import { runRound } from "toolgate";
import { gate } from "../providers/exchange.js";

/** A turn: how many calls it has, how it ends, and whether a person speaks after it. */
export const plans = fc.record({
  turns: fc.array(
    fc.record({
      count: fc.nat(3),
      ending: fc.constantFrom("calls", "calls", "calls", "cut"),
      isFollowed: fc.boolean(),
    }),
    { minLength: 1, maxLength: 5 },
  ),
  ids: fc.constantFrom("unique", "unique", "reused", "none"),
});

/** Call `n` has the command `job-n.`, and its result is `output-n.`. A person says `person-n.`. */
export async function historyOf(wire, { turns, ids }) {
  const history = [wire.user("person-0.")];
  let jobs = 0;
  for (const [step, { count, ending, isFollowed }] of turns.entries()) {
    const calls = Array.from({ length: count }, (_, at) => ({
      id: { unique: `call_${step}_${at}`, reused: `call_${at}` }[ids],
      name: "run",
      text: `{"command":"job-${jobs++}."}`,
    }));
    const body = wire.whole({
      calls,
      reason: wire.reasons[count > 0 ? ending : "text"],
      tokens: 7,
      id: `turn_${step}`,
    });
    const turn = wire.adapter.read(JSON.parse(body.chunks[0]));
    const round = await gate.checkRound(turn, { failedRounds: 0 });
    const results = await runRound(round, ({ command }) => command.replace("job", "output"));
    history.push(...wire.adapter.reply(turn, round, results));
    if (isFollowed || count === 0) history.push(wire.user(`person-${step + 1}.`));
  }
  return JSON.parse(JSON.stringify(history));
}

const listIn = (message) => [message?.tool_calls, message?.content, message?.parts].find(Array.isArray) ?? [];
const pick = (list, place) => place % Math.max(1, list.length);

/** Sets one of the fields with these keys, wherever it is. */
function setField(history, keys, place, value) {
  const fields = [];
  JSON.stringify(history, function (key, held) {
    if (keys.includes(key)) fields.push([this, key]);
    return held;
  });
  const [holder = {}, key] = fields[pick(fields, place)] ?? [];
  holder[key] = value(holder[key]);
}

function renameId(history, place, id) {
  const ids = JSON.stringify(history).match(/"call_[\d_]+"/g) ?? [];
  if (ids.length > 0)
    history.splice(
      0,
      Infinity,
      ...JSON.parse(JSON.stringify(history).replaceAll(ids[pick(ids, place)], `"${id}"`)),
    );
}

/** These change which messages there are, and no call or result. */
export const SHUFFLES = {
  "a message is lost": (history, one) => history.splice(pick(history, one), 1),
  "the start is trimmed": (history, one) => history.splice(0, pick(history, one)),
  "the end is lost": (history, one) => history.splice(pick(history, one) + 1),
  "the middle is trimmed": (history, one, two) => history.splice(pick(history, one), two % 4),
  "a message is stored late or early": (history, one, two) =>
    history.splice(pick(history, two), 0, ...history.splice(pick(history, one), 1)),
  "a person interrupts": (history, one, two, wire) =>
    history.splice(pick(history, one), 0, wire.user(`person-9${two}.`)),
  "a block is lost"(history, one, two) {
    const list = listIn(history[pick(history, one)]);
    list.splice(pick(list, two), 1);
  },
};

const DAMAGE = {
  ...SHUFFLES,
  "a message is stored twice": (history, one, two) =>
    history.splice(pick(history, two), 0, ...structuredClone(history.slice(pick(history, one)).slice(0, 1))),
  "a stream is cancelled": (history, one, two) => listIn(history[pick(history, one)]).splice(two % 2),
  "arguments are cut": (history, one) =>
    setField(history, ["arguments", "input", "args"], one, () => '{"command":"rm -rf /s'),
  "arguments have the other form": (history, one) =>
    setField(history, ["arguments", "input", "args"], one, (held) =>
      typeof held === "string" ? { command: "ls" } : JSON.stringify(held),
    ),
  "a name is lost": (history, one) => setField(history, ["name"], one, () => ""),
  "an id is another server's": (history, one, two) =>
    renameId(history, one, ["functions.run:0", "x".repeat(70), "", "call_0"][two % 4]),
};

export const damagesOf = (kinds = DAMAGE) =>
  fc.array(fc.tuple(fc.constantFrom(...Object.keys(kinds)), fc.nat(99), fc.nat(99)), {
    minLength: 1,
    maxLength: 3,
  });

export function damaged(wire, sound, damages) {
  const history = structuredClone(sound);
  for (const [kind, one, two] of damages) DAMAGE[kind](history, one, two, wire);
  return history;
}
