import { isObject } from "../json.js";
import { endingOf } from "../parse/finish.js";
import { badOption, isBound, rulesOf } from "../parse/rules.js";
import type { Fallback, PipelineRules } from "../pipeline.js";
import type { Limits, RepairKind } from "../verdict.js";

/** Options of `createGate`. */
export interface GateOptions {
  /** The kinds of repair allowed. Default: `narrowRepairs`. `[]` is strict. */
  repairs?: readonly RepairKind[] | undefined;
  /** What becomes of the good calls of a failed round. Default: `"skip"`. */
  siblings?: "skip" | "run" | undefined;
  /** This many failed rounds in a row give `stop`. Default: 3. */
  maxFailedRounds?: number | undefined;
  /** `"schema"` leaves undeclared keys to the schema, which may strip them. Default: `"refuse"`. */
  unknownKeys?: "refuse" | "schema" | undefined;
  /** Further finish reasons to treat as a normal end. */
  normalFinishReasons?: readonly string[] | undefined;
  limits?: Partial<Limits> | undefined;
  /** `lenient` from `toolgate/lenient`, for those who prefer a checked guess to a retry. */
  fallback?: Fallback | undefined;
  /** Called for a tool whose schema is broken, which is then left out. By default `createGate` throws. */
  onInvalidTool?: ((name: string, error: Error) => void) | undefined;
}

export interface Settings extends PipelineRules {
  runsSiblings: boolean;
  maxFailedRounds: number;
  /** In lower case. */
  normalFinishReasons: readonly string[];
}

const NAMES = [
  "repairs",
  "siblings",
  "maxFailedRounds",
  "unknownKeys",
  "normalFinishReasons",
  "limits",
  "fallback",
  "onInvalidTool",
];

export function settingsOf(options: GateOptions): Settings {
  if (!isObject(options as unknown)) throw new TypeError("toolgate: the options must be an object.");
  const {
    siblings = "skip",
    maxFailedRounds = 3,
    unknownKeys = "refuse",
    normalFinishReasons = [],
    fallback,
  } = options;
  for (const name of Object.keys(options))
    if (!NAMES.includes(name)) badOption(name, `one of ${NAMES.join(", ")}`);
  if (siblings !== "skip" && siblings !== "run") badOption("siblings", '"skip" or "run"');
  if (!isBound(maxFailedRounds)) badOption("maxFailedRounds", "a whole number above 0");
  if (unknownKeys !== "refuse" && unknownKeys !== "schema") badOption("unknownKeys", '"refuse" or "schema"');
  const canBeNormal = (finishReason: unknown): boolean =>
    typeof finishReason === "string" && endingOf({ finishReason }) !== "cut";
  if (!Array.isArray(normalFinishReasons) || !normalFinishReasons.every(canBeNormal)) {
    badOption("normalFinishReasons", 'an array of strings, none of which reports a cut as "length" does');
  }
  if (fallback !== undefined && typeof fallback?.["~guess"] !== "function") {
    badOption("fallback", 'the export "lenient" of "toolgate/lenient"');
  }
  if (options.onInvalidTool !== undefined && typeof options.onInvalidTool !== "function") {
    badOption("onInvalidTool", "a function");
  }
  return {
    ...rulesOf(options.repairs, options.limits),
    fallback,
    refusesUnknownKeys: unknownKeys === "refuse",
    runsSiblings: siblings === "run",
    maxFailedRounds,
    normalFinishReasons: normalFinishReasons.map((reason) => reason.toLowerCase()),
  };
}
