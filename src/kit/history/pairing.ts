// Finds each result's call: by id, nearest turn first, and then by name and order.
import type { Identity } from "./form.js";
import type { Call, Located, Outline, Result, Turn } from "./outline.js";

type KeyOf = (one: Located) => string | undefined;

const byId: KeyOf = ({ id, kind }) => (id && kind ? `${kind} ${id}` : id);
const byName: KeyOf = ({ name, kind }) => name && `${kind} ${name}`;
const byIdAndName: KeyOf = (one) => one.id && one.name && `${byId(one)} ${one.name}`;
const byOrder: KeyOf = ({ kind }) => `${kind} `;
const withoutId =
  (keyOf: KeyOf): KeyOf =>
  (one) =>
    one.id ? undefined : keyOf(one);
const withoutName =
  (keyOf: KeyOf): KeyOf =>
  (one) =>
    one.name ? undefined : keyOf(one);

/** For each pass: a call's key, and a result's. Two ids or two names that differ never pair this way. */
const WITHOUT_IDS: [KeyOf, KeyOf][] = [
  [byName, withoutId(byName)],
  [withoutId(byName), byName],
  [byOrder, withoutId(withoutName(byOrder))],
  [withoutId(byOrder), withoutName(byOrder)],
  [withoutName(byOrder), withoutId(byOrder)],
];

/** Sets `call` on each result that has one, and `repeats` on each that comes after its call's own. */
export function pair({ turns, results }: Outline): void {
  let left = pairInOrder(turns, results);
  if (left.length === 0) return;
  // Some servers give all the calls of a turn one id, and then only the name tells them apart.
  left = pairBy(byIdAndName, byIdAndName, turns, left);
  left = pairKnownIds(turns, pairBy(byId, byId, turns, left));
  for (const [callKey, resultKey] of WITHOUT_IDS) left = pairBy(callKey, resultKey, turns, left);
}

function join(call: Call, result: Result): void {
  call.results.push(result);
  result.call = call;
}

/** Whether a result says that it is this call's, and nothing in it says otherwise. */
function answers(call: Identity, { id, name, kind }: Identity): boolean {
  return call.id === id && call.kind === kind && (name ? call.name === name : id !== undefined);
}

/** Pairs the results that answer the turn before them call by call, as nearly all do, and returns the rest. */
function pairInOrder(turns: readonly Turn[], results: Result[]): Result[] {
  let next = 0;
  let calls: readonly Call[] = [];
  let at = 0;
  return results.filter((result) => {
    for (; next < turns.length && (turns[next] as Turn).end < result.index; next++) {
      calls = (turns[next] as Turn).calls;
      at = 0;
    }
    const call = calls[at++];
    const isAnswer = call && answers(call, result);
    if (isAnswer) join(call, result);
    else calls = [];
    return !isAnswer;
  });
}

/** Gives each result the first unanswered call with its key in the nearest turn before it, and returns the rest. */
function pairBy(callKey: KeyOf, resultKey: KeyOf, turns: readonly Turn[], results: Result[]): Result[] {
  const waiting = new Map<string, Call[]>();
  let next = 0;
  return results.filter((result) => {
    const key = resultKey(result);
    if (key === undefined) return true;
    for (; next < turns.length && (turns[next] as Turn).end < result.index; next++) {
      // In reverse, so that the top of each stack is the turn's first.
      for (const call of (turns[next] as Turn).calls.toReversed()) {
        const own = call.results.length === 0 ? callKey(call) : undefined;
        if (own !== undefined && !waiting.get(own)?.push(call)) waiting.set(own, [call]);
      }
    }
    const call = waiting.get(key)?.pop();
    if (call) join(call, result);
    return !call;
  });
}

/** Settles the results whose id some call has although no earlier one waited for it, and returns the rest. */
function pairKnownIds(turns: readonly Turn[], results: Result[]): Result[] {
  const calls = turns.flatMap((turn) => turn.calls);
  /** Null for an id that several calls have. */
  const only = new Map<string | undefined, Call | null>();
  for (const call of calls) only.set(byId(call), only.has(byId(call)) ? null : call);
  const latest = new Map<string | undefined, Call>();
  let next = 0;
  return results.filter((result) => {
    const key = byId(result);
    if (key === undefined || !only.has(key)) return true;
    for (; next < calls.length && (calls[next] as Call).index < result.index; next++)
      latest.set(byId(calls[next] as Call), calls[next] as Call);
    const [earlier, later] = [latest.get(key), only.get(key)];
    if (earlier?.results[0]?.isRunning) join(earlier, result);
    else if (earlier) result.repeats = earlier;
    // Another process stored it before its call. An id that is used again could be any turn's.
    else if (later?.results.length === 0 && !result.mayBeHeld) join(later, result);
    return false;
  });
}
