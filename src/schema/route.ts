// Which parts of a library's schema got each part of a value. A library does not say which branch of a union it
// took, and the application's refinements and transforms must run only once, so some answers are "maybe".
import { copyJson, isContainer, type JsonObject, owns } from "../json/value.js";
import { type Level, levelOf, mayHold, memberOf, OPAQUE } from "./levels.js";
import { type LibraryResult, runnerOf, type StandardSchema, validationOf } from "./standard.js";

/** The way of one value through a schema that has accepted it. It is worked out only when it is asked for. */
export class Route {
  private found: Level[] | undefined;
  private readonly known: Answers;

  /** @param schemas Those that get the value. */
  constructor(
    readonly value: unknown,
    private readonly schemas: () => unknown[],
    private readonly parent?: Route,
  ) {
    this.known = parent?.known ?? new Map();
  }

  /** Every level that may have got the value as it was sent. What `preprocess` passes on is `OPAQUE`. */
  get levels(): Level[] {
    if (!this.found) {
      const found = new Set<Level>();
      for (const schema of this.schemas()) follow(schema, this.value, found, this.known);
      this.found = [...found];
    }
    return this.found;
  }

  /** Whether more than an object's own stripping may have changed the value on its way out. */
  get mayBeChanged(): boolean {
    const changes = (level: Level): unknown => level.transforms || level.next || level === OPAQUE;
    return this.levels.length === 0 || this.levels.some(changes) || this.parent?.mayBeChanged === true;
  }

  /** The schema that gets the value cannot be looked into at all. */
  get isHidden(): boolean {
    return this.schemas().every((schema) => levelOf(schema) === OPAQUE);
  }

  /** `preprocess` may stand at or below the schema that gets the value. */
  get mayPreprocess(): boolean {
    return this.schemas().some((schema) => mayHold(schema, (level) => level.isPreprocessed));
  }

  at(key: string | number): Route {
    const schemas = (): unknown[] =>
      this.levels.flatMap((level) => (level === OPAQUE ? [undefined] : (memberOf(level, key) ?? [])));
    return new Route(memberAt(this.value, key), schemas, this);
  }
}

function follow(schema: unknown, value: unknown, found: Set<Level>, known: Answers): void {
  const own = levelOf(schema);
  const level = own.isPreprocessed ? OPAQUE : own;
  if (found.has(level) || level.passes?.includes(value)) return;
  if (level.catches && level.inner.some((inner) => takes(inner, value, known) === "no")) return;
  found.add(level);
  for (const inner of innerOf(level)) {
    const answer = level.isUnion ? takes(inner, value, known) : "maybe";
    if (answer !== "no") follow(inner, value, found, known);
    if (answer === "yes") return;
  }
}

function innerOf({ lazy, inner }: Level): unknown[] {
  return lazy ? [lazy()] : inner;
}

function memberAt(value: unknown, key: string | number): unknown {
  return isContainer(value) && owns(value, `${key}`) ? (value as JsonObject)[key] : undefined;
}

const holdsCode = new WeakMap<Level, boolean>();

/** Whether running a schema may run the application's code. */
function hasOwnCode(schema: unknown): boolean {
  const level = levelOf(schema);
  const answer = holdsCode.get(level) ?? mayHold(schema, ({ runsCode }) => runsCode);
  holdsCode.set(level, answer);
  return answer;
}

type Answer = "yes" | "no" | "maybe";

/** By value, then by schema. Each level of a tree asks about all that is below it, which is otherwise quadratic. */
type Answers = Map<object, Map<unknown, Answer>>;

/** Whether a schema accepts a value. */
function takes(schema: unknown, value: unknown, known: Answers): Answer {
  if (!isContainer(value)) return tryOn(schema, value, known);
  const answers = known.get(value) ?? new Map<unknown, Answer>();
  known.set(value, answers);
  const answer = answers.get(schema) ?? tryOn(schema, value, known);
  answers.set(schema, answer);
  return answer;
}

/** The parts without the application's code are simply run. */
function tryOn(schema: unknown, value: unknown, known: Answers): Answer {
  const level = levelOf(schema);
  if (level.catches || level.passes?.includes(value)) return "yes";
  if (level.isPreprocessed) return "maybe";
  const inner = innerOf(level);
  const isAbsent = value === undefined;
  if (!hasOwnCode(schema) && !(isAbsent && inner.length > 0)) {
    const result = runnerOf(schema as StandardSchema).validateNow(copyJson(value));
    if (validationOf(result as LibraryResult).issues) return "no";
    // Versions differ in whether a key may be left out just because its schema takes `undefined`.
    return isAbsent ? "maybe" : "yes";
  }
  const answer = level.isUnion ? anyTakes(inner, value, known) : allTake(partsOf(level, inner, value), known);
  return answer === "yes" && level.hasRules ? "maybe" : answer;
}

type Part = [schema: unknown, value: unknown];

/** Each schema that must accept, with its value. It gives nothing if the level itself rejects the value. */
function partsOf(level: Level, inner: unknown[], value: unknown): Part[] | undefined {
  const { entries, isList = false, rest, otherKeys } = level;
  if (!entries && !isList && !rest) return inner.map((schema) => [schema, value]);
  if (level.takesLists && Array.isArray(value)) return partsOf(level, inner, { ...value });
  if (!isContainer(value) || Array.isArray(value) !== isList) return undefined;
  const keys = keysOf(level, value);
  if (otherKeys === "rejects" && keys.some((key) => !memberOf(level, key))) return undefined;
  const parts = keys.map((key): Part => [memberOf(level, key), memberAt(value, key)]);
  // Scalars come first, so that a discriminator rules a branch out before a tree is walked.
  return parts
    .filter(([schema]) => schema)
    .sort(([, left], [, right]) => Number(isContainer(left)) - Number(isContainer(right)));
}

/** The keys of a value, and those that a level would read although the value lacks them. */
export function keysOf({ entries }: Level, value: JsonObject | unknown[]): (string | number)[] {
  return Array.isArray(value) ? [...value.keys()] : Object.keys({ ...entries, ...value });
}

function allTake(parts: Part[] | undefined, known: Answers): Answer {
  if (!parts) return "no";
  let all: Answer = "yes";
  for (const [schema, value] of parts) {
    const answer = takes(schema, value, known);
    if (answer === "no") return answer;
    if (answer === "maybe") all = answer;
  }
  return all;
}

function anyTakes(branches: unknown[], value: unknown, known: Answers): Answer {
  let any: Answer = "no";
  for (const branch of branches) {
    const answer = takes(branch, value, known);
    if (answer === "yes") return answer;
    if (answer === "maybe") any = answer;
  }
  return any;
}
