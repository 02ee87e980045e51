import { coerce } from "./coerce/coercion.js";
import type { CoercionRules } from "./coerce/keys.js";
import { TEXT_EXPECTED } from "./feedback/messages.js";
import { type Draft, refuseFault, refuseProblems } from "./feedback/refusal.js";
import { copyJson, isStackOverflow, type JsonObject, sameJson } from "./json.js";
import { readArguments } from "./parse/arguments.js";
import { type Fault, fault } from "./parse/fault.js";
import type { Reading } from "./parse/reader.js";
import type { Rules } from "./parse/rules.js";
import { survey } from "./parse/survey.js";
import { logRepair } from "./repairs.js";
import type { Compiled } from "./schema/compile.js";
import type { Problem } from "./schema/problem.js";
import type { Answer } from "./schema/standard.js";
import type { Refuse, Run } from "./verdict.js";

/** A last resort for text with a syntax fault. The only one is `lenient`, from `toolgate/lenient`. */
export interface Fallback {
  /** Internal, and no part of the public contract. */
  readonly "~guess": (text: string, rules: Rules) => Reading<JsonObject> | undefined;
}

export interface PipelineRules extends CoercionRules {
  fallback: Fallback | undefined;
}

export interface Checks {
  /** None for a free-text tool. */
  schema: Compiled | undefined;
  aliases: ReadonlyMap<string, string>;
}

type Decision = Run | Refuse;

/** Takes one call to a known tool through the stages. Only an async schema makes it give a promise. */
export function decide(
  draft: Draft,
  { schema, aliases }: Checks,
  rules: PipelineRules,
): Decision | Promise<Decision> {
  if (!schema) return decideText(draft);
  const reading = read(draft.call.arguments, rules);
  if (!reading.ok) return refuseFault(draft, reading);
  for (const { kind, path } of reading.repairs) logRepair(draft.repairs, kind, () => path);
  try {
    const problems: Problem[] = [];
    const fit = schema.outline && coerce(reading, schema.outline, aliases, rules);
    fit?.collect(draft.repairs, problems);
    const value = (fit?.value ?? reading.value) as JsonObject;

    // Coercion can bring stringified hazards to light, and was the last chance for a number that lost digits.
    const hazard = fit?.isChanged || reading.imprecise ? survey(value, rules.limits).fault : undefined;
    if (hazard) {
      const isSameNumber = sameJson(hazard.path, reading.imprecise?.path);
      return refuseFault(draft, isSameNumber ? (reading.imprecise as Fault) : hazard);
    }
    draft.replay = value;
    if (problems.length > 0 && problems.some(precludesValidation)) return refuseProblems(draft, problems);

    // The schema gets a copy, so that neither a transform nor a handler can change `replay`.
    const answer = schema.ask(copyJson(value));
    return "then" in answer
      ? concludeLater(draft, schema, answer, problems)
      : conclude(draft, schema, answer, problems);
  } catch (error) {
    return refuseOverflow(draft, error);
  }
}

function read(input: unknown, rules: PipelineRules): Reading<JsonObject> | Fault {
  const reading = readArguments(input, rules);
  if (reading.ok || reading.category !== "syntax" || typeof input !== "string") return reading;
  return rules.fallback?.["~guess"](input, rules) ?? reading;
}

function precludesValidation({ code }: Problem): boolean {
  return code === "unreadable" || code === "conflict";
}

/** One `then` and no `catch`, since each link costs a turn of the microtask queue. */
function concludeLater(
  draft: Draft,
  schema: Compiled,
  pending: Promise<Answer>,
  problems: Problem[],
): Promise<Decision> {
  return Promise.resolve(pending).then(
    (answer) => {
      try {
        return conclude(draft, schema, answer, problems);
      } catch (error) {
        return refuseOverflow(draft, error);
      }
    },
    (error: unknown) => refuseOverflow(draft, error),
  );
}

function conclude(draft: Draft, schema: Compiled, answer: Answer, problems: Problem[]): Decision {
  const validation = schema.read(answer);
  if (validation.issues)
    return refuseProblems(draft, [...problems, ...schema.problems(validation.issues, draft.replay)]);
  return problems.length > 0 ? refuseProblems(draft, problems) : run(draft, validation.value);
}

function decideText(draft: Draft): Decision {
  const text = draft.call.arguments ?? "";
  if (typeof text !== "string")
    return refuseProblems(draft, [{ path: [], code: "reported", message: TEXT_EXPECTED }]);
  return text.length > draft.limits.length ? refuseFault(draft, fault("too-long")) : run(draft, text);
}

/** A huge string can overflow a schema's regex, and that is the model's doing. Any other error is the user's. */
function refuseOverflow(draft: Draft, error: unknown): Refuse {
  if (!isStackOverflow(error)) throw error;
  draft.replay = {};
  return refuseFault(draft, fault("too-complex"));
}

function run({ call: { id }, name, repairs, replay }: Draft, args: unknown): Run {
  return id === undefined
    ? { action: "run", name, args, repairs, replay }
    : { action: "run", id, name, args, repairs, replay };
}
