// `z.coerce` takes anything: "no" becomes true, [] becomes 0, and null becomes 1970. valibot and arktype take a list
// for an object. The call would then run with something that the model did not say.
import { type Problem, problem } from "../base/problem.js";
import type { Path } from "../base/types.js";
import { isContainer, type JsonObject, owns, sameJson } from "../json/value.js";
import { branchesFor } from "../schema/branches.js";
import { wrongValue } from "../schema/explain.js";
import { COERCIONS, type Coercion, type Level, levelOf, mayHold, OPAQUE } from "../schema/levels.js";
import { keysOf, Route } from "../schema/route.js";
import type { Shape, Variant } from "../schema/shape.js";
import { spellsDate } from "./dates.js";

/** The first value that an accepted call owes to its library's leniency, and that is not what was sent. */
export function findMisreadValue(
  shape: Shape,
  root: Route,
  rootOutput: unknown,
  hasMismatch: boolean,
): Problem | undefined {
  // A framework may keep its schema to itself. Then only the output shows what was done.
  const { isHidden } = root;
  let mayPreprocess: boolean | undefined;

  /** @param first The first schema of the pipe that the value came through, if it did. */
  function visit(route: Route, output: unknown, path: Path, first?: Level): Problem | undefined {
    const { value } = route;
    // arktype hands a list on as it is.
    if (!hasMismatch && value !== undefined && sameJson(value, output)) return undefined;
    const { levels } = route;
    const coercions = isHidden
      ? evidentCoercions(value, output)
      : levels.flatMap((one) => one.coercion ?? []);
    for (const coercion of coercions) {
      const found = judge(coercion, value, path, first);
      if (found) return found;
    }
    for (const { inner, next } of levels.filter(pipesAsSent)) {
      const found = visit(new Route(value, () => [next]), output, path, levelOf(inner[0]));
      if (found) return found;
    }
    if (!isContainer(value)) return undefined;
    const members = (isContainer(output) ? output : {}) as JsonObject;
    const misread = Array.isArray(value)
      ? judgeList(value, levels, output, path)
      : lostKey(value, levels, members, path);
    if (misread) return misread;
    for (const key of new Set(levels.flatMap((level) => keysOf(level, value)))) {
      const found = visit(route.at(key), members[key], [...path, key], first);
      if (found) return found;
    }
    return undefined;
  }

  function judgeList(list: unknown[], levels: Level[], output: unknown, path: Path): Problem | undefined {
    const isShortened = (output as unknown[] | undefined)?.length !== list.length;
    for (const { items, otherKeys } of levels) {
      if (isShortened && otherKeys === "strips" && items && list.length > items.length)
        return problem("constraint", path, { keyword: "maxItems", bound: items.length });
    }
    const becameObject = !Array.isArray(output) && levels.some((level) => level.takesLists);
    if (!becameObject && !(hasMismatch && levels.includes(OPAQUE) && hasOnlyIndexes(output)))
      return undefined;
    const { expected, isOptional } = advertisedAt(shape, root.value, path);
    if (expected.some((variant) => variant.admits(list)))
      return becameObject ? problem("misread-value", path) : undefined;
    mayPreprocess ??= root.mayPreprocess;
    const wantsObject = expected.some(({ types }) => types.includes("object"));
    return wantsObject && !mayPreprocess ? wrongValue(expected, list, path, isOptional) : undefined;
  }

  function judge(coercion: Coercion, value: unknown, path: Path, first?: Level): Problem | undefined {
    const isPiped = first !== undefined;
    const made = coerced(coercion, value);
    if (made === undefined || typeof value === coercion) return undefined;
    const { expected, isOptional } = advertisedAt(shape, root.value, path);
    if (coercion === "date" && (typeof value === "string" || typeof value === "number")) {
      return spellsDate(value, first?.hasRules === true)
        ? undefined
        : problem("constraint", path, { keyword: "format", bound: "date-time" });
    }
    if (value === undefined) return isPiped ? undefined : problem("missing-key", path, { expected });
    const isAdvertised = isPiped || expected.some((variant) => variant.admits(value));
    if (!isAdvertised) return wrongValue(expected, value, path, isOptional);
    // Behind a hidden schema, what becomes of an advertised value is as likely the work of a transform.
    if (isHidden && coercion !== "date") return undefined;
    return meansTheSame(value, made, isPiped) ? undefined : problem("misread-value", path);
  }

  return visit(root, rootOutput, []);
}

/** All that an object's schema can make of a list: the list itself, `{}` or `{"0": ...}`. */
function hasOnlyIndexes(output: unknown): boolean {
  return (
    Array.isArray(output) || (isContainer(output) && Object.keys(output).every((key) => /^\d+$/.test(key)))
  );
}

function lostKey(sent: JsonObject, levels: Level[], kept: JsonObject, path: Path): Problem | undefined {
  for (const { lostKeys = [], entries = {} } of levels) {
    const lost = lostKeys.find((key) => owns(sent, key) && !owns(entries, key) && !owns(kept, key));
    if (lost) return problem("misread-value", [...path, lost]);
  }
  return undefined;
}

/** What is advertised at a path, in the branches that the arguments could mean. */
function advertisedAt(root: Shape, args: unknown, path: Path): { expected: Variant[]; isOptional: boolean } {
  let [shapes, value, isOptional] = [[root], args, false];
  for (const key of path) {
    const branches = shapes.flatMap((shape) => branchesFor(shape, value));
    shapes = [
      ...new Set(branches.map((one) => (typeof key === "number" ? one.item(key) : one.property(key)))),
    ];
    value = (value as JsonObject)[key];
    isOptional = typeof key === "string" && branches.every(({ required }) => !required.includes(key));
  }
  return { expected: shapes.flatMap(({ variants }) => variants), isOptional };
}

/** What a coercion makes of a value, if it takes it. */
function coerced(coercion: Coercion, value: unknown): unknown {
  try {
    if (coercion === "string") return String(value);
    if (coercion === "boolean") return Boolean(value);
    if (coercion === "bigint") return BigInt(value as string);
    const made = coercion === "date" ? new Date(value as string) : Number(value);
    return Number.isNaN(Number(made)) ? undefined : made;
  } catch {
    return undefined;
  }
}

/** `"30"` means 30. Whoever pipes text into a number also wants that of `"030"`, but not 0 of `""`. */
function meansTheSame(value: unknown, made: unknown, isPiped: boolean): boolean {
  if (value === null || isContainer(value) || made instanceof Date) return false;
  if (String(made) === String(value)) return true;
  const losesDigits = typeof made === "number" && Math.abs(made) > Number.MAX_SAFE_INTEGER;
  return isPiped && String(value).trim() !== "" && Number(made) === Number(value) && !losesDigits;
}

/** Whether a pipe's second schema gets what was sent, and not what the first made of it. */
function pipesAsSent({ next, inner: [first] }: Level): boolean {
  return next !== undefined && !mayHold(first, (level) => level.coercion || level.transforms);
}

/** The coercion that would have made this output of this value, if there is one. */
function evidentCoercions(value: unknown, output: unknown): Coercion[] {
  const type = output instanceof Date ? "date" : typeof output;
  const coercion = COERCIONS.find((one) => one === type);
  const isEvident = coercion && value !== undefined && `${coerced(coercion, value)}` === `${output}`;
  return isEvident ? [coercion] : [];
}
