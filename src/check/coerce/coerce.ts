import type { Problem } from "../../base/problem.js";
import { impreciseNumerals } from "../../json/arguments.js";
import type { Reading } from "../../json/reader.js";
import { survey } from "../../json/survey.js";
import type { JsonObject } from "../../json/value.js";
import type { Structure } from "../../schema/compile.js";
import type { Policy } from "../policy.js";
import type { Findings } from "../verdict.js";
import type { Fit } from "./fit.js";
import { Fitter } from "./fitter.js";
import { fitsPlainly } from "./plain.js";
import { Source } from "./source.js";

/** Arguments after coercion. */
export interface Coerced extends Findings {
  /** What the gate refuses, whatever the schema says. */
  readonly problems: readonly Problem[];
  /** With one, the value cannot even be stored. */
  readonly fatal: Problem | undefined;
  /** It has over 100,000 mismatches, whatever `limits` says. A schema library would fill the heap with its issues. */
  readonly isHopeless: boolean;
  /** Some value is not of a type that is advertised. */
  readonly hasMismatch: boolean;
  /** Some object or array of the value stands in a union. */
  readonly metUnion: boolean;
}

const NO_PROBLEMS: readonly Problem[] = [];

/** Fits a reading to its tool's shape, without changing the reading. */
export function coerce(reading: Reading<JsonObject>, policy: Policy): Coerced {
  const structure = policy.schema?.structure;
  const isPlain = !structure || (!reading.numerals && fitsPlainly(structure.shape, reading.value));
  const { fit, errorsInAllBranches, metUnion } = isPlain ? NOT_FITTED : fitWhole(reading, structure, policy);
  if (!fit) {
    const fatal = reading.numerals && impreciseNumerals(reading)[0]?.imprecise;
    return {
      value: reading.value,
      repairs: reading.repairs,
      problems: NO_PROBLEMS,
      fatal,
      isHopeless: false,
      hasMismatch: false,
      metUnion,
    };
  }
  const value = fit.value as JsonObject;
  const { repairs, problems, lostNumber } = fit.report(reading);
  // Coercion can bring to light an unsafe key in stringified JSON, and was the last chance for a number that lost digits.
  const fatal = lostNumber ?? (fit.isChanged ? survey(value, policy.limits).problem : undefined);
  return {
    value,
    repairs,
    problems,
    fatal,
    isHopeless: fit.schemaErrors > 0 && errorsInAllBranches > MOST_ERRORS,
    hasMismatch: fit.schemaErrors > 0,
    metUnion,
  };
}

const MOST_ERRORS = 100_000;
const NOT_FITTED = { fit: undefined, errorsInAllBranches: 0, metUnion: false };

function fitWhole(
  reading: Reading<JsonObject>,
  structure: Structure,
  policy: Policy,
): { fit: Fit | undefined; errorsInAllBranches: number; metUnion: boolean } {
  const fitter = new Fitter(policy, structure);
  const fit = fitter.fitRoot(reading.value, new Source(reading, policy));
  if (fit && fit.gateErrors === 0 && fitter.metUnion) {
    // A change made for one branch, or taken back, can leave a key undeclared in the branch that the schema then
    // accepts. So the result must stand without repairs. Its numbers have been judged, as those of text are.
    const rules = { ...policy, allowed: new Set<never>(), isStrict: false };
    const result = new Source({ ...reading, isText: true, numerals: undefined }, rules);
    fit.include(new Fitter(rules, structure).fitRoot(fit.value as JsonObject, result));
  }
  return { fit, errorsInAllBranches: fitter.errorsInAllBranches, metUnion: fitter.metUnion };
}
