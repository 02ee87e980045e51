// Finds each result's call. A wrong pair tells the model that a call succeeded which may never have run, so in doubt
// there is no pair: the call's outcome is then unknown, and the result is kept as labelled text.
import { advertisedName } from "../../gate/names.js";
import { PLAIN_NAME } from "../adapters/naming.js";
import { resultText } from "../output.js";
import type { CallPart, Located, Outline, ResultPart, StoredTurn } from "./outline.js";

type KeyOf = (one: Located) => string | undefined;

const byId: KeyOf = ({ key, kind }) => key && `${kind} id ${key}`;
const byName: KeyOf = ({ name, kind }) => name && `${kind} name ${name}`;
const byIdAndName: KeyOf = (one) => one.key && one.name && `${byId(one)} ${one.name}`;
const byKind: KeyOf = ({ kind }) => `${kind} any`;
const withoutId =
  (keyOf: KeyOf): KeyOf =>
  (one) =>
    one.key ? undefined : keyOf(one);

/** The ways to group a turn's calls with the results after it, the surest first: a call's key, and a result's. */
const GROUPINGS: [KeyOf, KeyOf][] = [
  [byIdAndName, byIdAndName],
  [byId, byId],
  [byName, withoutId(byName)],
  [withoutId(byName), byName],
  [byKind, withoutId(byKind)],
  [withoutId(byKind), byKind],
];

/**
 * Sets `call` on each result that surely has one, and `repeats` and `isCopy` on those that come again.
 * `takesLateResults` says that the API accepts a result anywhere after its call.
 */
export function pair(
  { turns, results }: Outline,
  pending: StoredTurn | undefined,
  takesLateResults: boolean,
): void {
  const pairing = new Pairing(turns, pending);
  let next = 0;
  for (const [at, turn] of turns.entries()) {
    const end = turns[at + 1]?.start ?? Infinity;
    const following: ResultPart[] = [];
    for (; next < results.length && (results[next] as ResultPart).index < end; next++)
      if ((results[next] as ResultPart).index > turn.end) following.push(results[next] as ResultPart);
    pairing.pairNear(turn, following);
  }
  if (results.some(({ call }) => !call)) pairing.pairFar(results, takesLateResults);
}

class Pairing {
  /** Calls and results that could be paired in more than one way, and so stay unpaired. */
  private readonly doubtful = new Set<Located>();
  /** The keys of earlier calls that have no result. A late one could be taken for that of a later call. */
  private readonly unanswered = new Set<string | undefined>();
  private readonly calls: CallPart[];
  private idsOfCalls: Map<string, CallPart[]> | undefined;

  constructor(
    turns: readonly StoredTurn[],
    private readonly pending: StoredTurn | undefined,
  ) {
    this.calls = turns.flatMap(({ calls }) => calls);
  }

  /** Pairs a turn's calls with the results between it and the next turn that has calls. */
  pairNear(turn: StoredTurn, following: ResultPart[]): void {
    const isInOrder = (result: ResultPart, at: number): boolean => {
      const call = turn.calls[at] as CallPart;
      return (
        result.key === call.key &&
        (result.key !== undefined || result.name === call.name) &&
        fits(call, result)
      );
    };
    if (following.length === turn.calls.length && following.every(isInOrder))
      joinInOrder(turn.calls, following);
    else for (const grouping of GROUPINGS) this.pairGroups(turn, following, grouping);
    for (const call of turn.calls)
      if (call.results.length === 0 && !call.stored.isOptional)
        for (const keyOf of [byIdAndName, byId, byName, byKind]) this.unanswered.add(keyOf(call));
  }

  private pairGroups(turn: StoredTurn, following: ResultPart[], [callKey, resultKey]: [KeyOf, KeyOf]): void {
    const isById = callKey === byId || callKey === byIdAndName;
    const waiting = turn.calls.filter((call) => this.isOpen(call) && (isById || !call.stored.isOptional));
    // A result with the id of some other call is that call's.
    const left = following.filter((result) => this.isOpen(result) && (isById || !this.callsWithIdOf(result)));
    const resultsByKey = grouped(left, resultKey);
    for (const [key, calls] of grouped(waiting, callKey)) {
      const found = fittingAny(calls, resultsByKey.get(key) ?? []);
      if (found.length === 0) continue;
      const chosen = this.choose(calls.length, found, key, turn);
      if (chosen?.every((result, at) => fits(calls[at] as CallPart, result))) joinInOrder(calls, chosen);
      else for (const one of [...calls, ...found]) this.doubtful.add(one);
    }
  }

  /** The results that answer this many calls in their order, unless order alone cannot tell. */
  private choose(
    count: number,
    found: ResultPart[],
    key: string,
    turn: StoredTurn,
  ): ResultPart[] | undefined {
    if (found.length === count || (count === 1 && found[0]?.isRunning)) return found.slice(0, count);
    // Nothing shows which of the calls has no result, unless they are still running.
    if (found.length < count) return turn === this.pending ? found : undefined;
    const distinct = [...grouped(found, textOf).values()].map(([first]) => first as ResultPart);
    if (distinct.length === 1) return found.slice(0, count);
    if (distinct.length === count) return distinct;
    // One result too many may be a second answer to one call. Among several calls, nothing shows which it is.
    return count === 1 && distinct.length > 1 && !this.unanswered.has(key) ? found.slice(0, 1) : undefined;
  }

  /** Settles the results that are not with their turn. Only an id that is plainly one call's own reaches that far. */
  pairFar(results: readonly ResultPart[], takesLateResults: boolean): void {
    const mayReuseIds = this.calls.some((call) => (this.callsWithIdOf(call)?.length ?? 0) > 1);
    const past = new Past(this.calls, results);
    for (const result of results) {
      past.advanceTo(result);
      const link = result.call ? undefined : this.farLinkOf(result, past, { takesLateResults, mayReuseIds });
      if (link && "answers" in link) join(link.answers, result);
      else Object.assign(result, link);
      past.remember(result);
    }
  }

  /** What one such result is to a call. If it is none of these, it is a stray result. */
  private farLinkOf(
    result: ResultPart,
    past: Past,
    { takesLateResults, mayReuseIds }: Leeway,
  ): Link | undefined {
    const earlier = past.latestCallFor(result);

    const continuesRunningCall = earlier?.results[0]?.isRunning;
    if (continuesRunningCall) return { answers: earlier };

    // Where the API takes a late result as it stands, it is enough that only one call waits for that id.
    const isLateAnswer =
      takesLateResults && earlier && !past.isContested(result) && this.mayJoin(earlier, result);
    if (isLateAnswer) return { answers: earlier };

    const copied = past.callAnsweredBy(result);
    if (copied) return { repeats: copied, isCopy: true };

    const isSecondAnswer = earlier?.results.length && fits(earlier, result);
    if (isSecondAnswer) return { repeats: earlier, isCopy: false };

    const [only, rival] = this.callsWithIdOf(result) ?? [];
    // Another process may have stored it before its call. But a counter's id could be that of a call that is gone.
    const mayComeFirst = !result.mayBeHeld && !mayReuseIds && !COUNTER.test(`${result.key}`);
    const isOnlyPossibleCall = only && !rival && this.mayJoin(only, result) && (earlier || mayComeFirst);
    return isOnlyPossibleCall ? { answers: only } : undefined;
  }

  private mayJoin(call: CallPart, result: ResultPart): boolean {
    return this.isOpen(call) && this.isOpen(result) && fits(call, result);
  }

  private isOpen(one: CallPart | ResultPart): boolean {
    return !this.doubtful.has(one) && ("results" in one ? one.results.length === 0 : !one.call);
  }

  private callsWithIdOf(one: Located): CallPart[] | undefined {
    this.idsOfCalls ??= grouped(this.calls, byId);
    return this.idsOfCalls.get(byId(one) ?? "");
  }
}

type Link = { answers: CallPart } | { repeats: CallPart; isCopy: boolean };

/** What the API and the whole history allow a result that is far from its call. */
interface Leeway {
  takesLateResults: boolean;
  /** Two calls of the history have one id, so its server may give an id again. */
  mayReuseIds: boolean;
}

/** The calls and answers that come before a result, for a walk through the results in their order. */
class Past {
  private next = 0;
  private readonly latestCalls = new Map<string | undefined, CallPart>();
  /** The ids that came again while an earlier call with that id had no result. */
  private readonly contested = new Set<string | undefined>();
  private readonly callsByAnswer = new Map<string, CallPart>();
  /** A copy has the id of its original, so only these results need to be written as text, which is slow for an image. */
  private readonly mayBeCopies: Set<ResultPart>;

  constructor(
    private readonly calls: readonly CallPart[],
    results: readonly ResultPart[],
  ) {
    const sharingIds = [...grouped(results, ({ key }) => key ?? "").values()].filter(
      ({ length }) => length > 1,
    );
    this.mayBeCopies = new Set(sharingIds.flat());
  }

  advanceTo({ index }: ResultPart): void {
    for (let call = this.calls[this.next]; call && call.index < index; call = this.calls[++this.next]) {
      if (this.latestCalls.get(byId(call))?.results.length === 0) this.contested.add(byId(call));
      this.latestCalls.set(byId(call), call);
    }
  }

  remember(result: ResultPart): void {
    if (result.call && this.mayBeCopies.has(result)) this.callsByAnswer.set(textOf(result), result.call);
  }

  latestCallFor(result: ResultPart): CallPart | undefined {
    return result.key === undefined ? undefined : this.latestCalls.get(byId(result));
  }

  isContested(result: ResultPart): boolean {
    return this.contested.has(byId(result));
  }

  /** The call that already has the very same result. */
  callAnsweredBy(result: ResultPart): CallPart | undefined {
    return this.mayBeCopies.has(result) ? this.callsByAnswer.get(textOf(result)) : undefined;
  }
}

/** An id that a server counts from the start in each turn, such as `1`, `call_0` or `functions.ls:0`. */
const COUNTER = /^(?:call[_-]?|.{1,128}:)?\d{1,3}$/;

function textOf({ part }: Located): string {
  return resultText(part);
}

function join(call: CallPart, result: ResultPart): void {
  call.results.push(result);
  result.call = call;
}

function joinInOrder(calls: readonly CallPart[], results: readonly ResultPart[]): void {
  for (const [at, result] of results.entries()) join(calls[at] as CallPart, result);
}

/** The most tools under one key with which each result is compared. Without a bound, the time would be quadratic. */
const MOST_NAMES = 32;

/** The results that fit one of these calls. Past the bound all are kept, and one that does not fit leaves the group in doubt. */
function fittingAny(calls: readonly CallPart[], results: ResultPart[]): ResultPart[] {
  const oneForEachName = [...new Map(calls.map((call) => [call.name, call])).values()];
  if (oneForEachName.length > MOST_NAMES) return results;
  return results.filter((result) => oneForEachName.some((call) => fits(call, result)));
}

/** Whether nothing in a result says that it is another tool's. It may spell the name in another way than its call. */
function fits(call: CallPart, { kind, name }: ResultPart): boolean {
  if (call.kind !== kind) return false;
  if (!name || !call.name || name === call.name) return true;
  const [own, other] = [call.name, name].map((one) => one.toLowerCase().replaceAll("-", "_")) as [
    string,
    string,
  ];
  const isStandIn = advertisedName(name, PLAIN_NAME) === call.name;
  return isStandIn || own === other || own.endsWith(`.${other}`) || other.endsWith(`.${own}`);
}

function grouped<Item>(
  items: readonly Item[],
  keyOf: (item: Item) => string | undefined,
): Map<string, Item[]> {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (key !== undefined && !groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}
