import { categoryOf, MOST_PROBLEMS, type Problem, problem } from "../base/problem.js";
import type { Refuse, Run } from "../base/types.js";
import { copyJson, isStackOverflow } from "../json/value.js";
import type { CompiledSchema } from "../schema/compile.js";
import { Route } from "../schema/route.js";
import { type LibraryResult, validationOf } from "../schema/standard.js";
import type { Coerced } from "./coerce/coerce.js";
import type { Context } from "./context.js";
import { findDroppedKey } from "./dropped-key.js";
import { findMisreadValue } from "./misread-value.js";
import { refuse, run } from "./verdict.js";

/** The last stage: the schema runs once, and has the last word. */
export function validate(
  context: Context,
  coerced: Coerced,
  schema: CompiledSchema,
): Run | Refuse | Promise<Run | Refuse> {
  const { value, problems, isHopeless } = coerced;
  const { isSync } = context.turn;
  if (!context.policy.enforcesSchema) {
    const faults = problems.filter((one) => categoryOf(one) !== "schema");
    return faults.length > 0 ? refuse(context, faults, coerced) : run(context, copyJson(value), coerced);
  }
  if (problems.length > 0 && isSettled(coerced)) return refuse(context, problems, coerced);
  // A library would build an issue for each of those places, and that can fill the heap.
  const explained = isHopeless ? schema.structure.explain(value) : undefined;
  if (explained?.length) return refuse(context, [...problems, ...explained], coerced);

  // The schema gets a copy, so that neither a transform nor a handler can change `replay`.
  const result = isSync ? schema.validateNow(copyJson(value)) : schema.validate(copyJson(value));
  if (!("then" in result)) return conclude(context, coerced, schema, result);
  if (isSync) {
    Promise.resolve(result).catch(() => {});
    throw new TypeError(
      `toolgate: the schema of "${context.name}" is async. Use check or checkRound, and await it.`,
    );
  }
  // One `then` and no `catch`, since each link costs a turn of the microtask queue.
  return Promise.resolve(result).then(
    (settled) => conclude(context, coerced, schema, settled as LibraryResult),
    (error: unknown) => refuseOverflow(context, error),
  );
}

/** Whether the schema has nothing to add to the gate's own problems. */
function isSettled({ problems }: Coerced): boolean {
  return (
    problems.length >= MOST_PROBLEMS ||
    problems.some(({ code, isInString }) => isInString || code === "conflicting-keys")
  );
}

function conclude(
  context: Context,
  coerced: Coerced,
  schema: CompiledSchema,
  result: LibraryResult,
): Run | Refuse {
  const { value, problems } = coerced;
  const validation = validationOf(result);
  try {
    if (validation.issues)
      return refuse(context, [...problems, ...schema.problems(validation.issues, value)], coerced);
    if (problems.length > 0) return refuse(context, problems, coerced);
    const change = findChange(context, coerced, schema, validation.value);
    return change ? refuse(context, [change], coerced) : run(context, validation.value, coerced);
  } catch (error) {
    return refuseOverflow(context, error);
  }
}

/** A library can accept a call and yet give its handler something else than the model said. */
function findChange(
  { policy }: Context,
  { value, metUnion, hasMismatch }: Coerced,
  { structure, source, mayCoerce }: CompiledSchema,
  output: unknown,
): Problem | undefined {
  const mayDropKeys = metUnion && source !== undefined && policy.refusesUnknownKeys;
  if (!mayDropKeys && !mayCoerce) return undefined;
  const route = new Route(value, () => [source]);
  const dropped = mayDropKeys ? findDroppedKey([structure.shape], route, output) : undefined;
  return dropped ?? (mayCoerce ? findMisreadValue(structure.shape, route, output, hasMismatch) : undefined);
}

/** A huge string can overflow a schema's regex, and that is the model's doing. Any other error is the user's. */
export function refuseOverflow(context: Context, error: unknown): Refuse {
  if (!isStackOverflow(error)) throw error;
  return refuse(context, [problem("too-complex")]);
}
