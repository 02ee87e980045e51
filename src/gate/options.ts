import { badOption, isBound } from "../base/mistakes.js";
import type { Limits, Prepare, Refuse, RepairKind, Screen, ScreenName } from "../base/types.js";
import type { Fallback, Policy } from "../check/policy.js";
import { defaultScreens, strictScreens } from "../check/screens/screen.js";
import { rulesOf } from "../json/rules.js";
import { isObject } from "../json/value.js";
import { foldedReason, kindOfReason, type OwnReasons } from "./finish.js";

/** The options that a tool may set for itself, over the gate's. */
export interface ToolOptions {
  /** The kinds of repair allowed. Default: `extendedRepairs`. `[]` is strict. */
  repairs?: readonly RepairKind[] | undefined;
  /** What looks at each string for damage. Default: `defaultScreens`. */
  screens?: readonly Screen[] | undefined;
  /** `false` keeps a model from answering a screen with `_confirm`. Default: `true`. */
  confirm?: boolean | undefined;
  /** `"schema"` leaves undeclared keys to the schema, which may strip them. Default: `"refuse"`. */
  unknownKeys?: "refuse" | "schema" | undefined;
  /**
   * `false` is for a JSON Schema that is itself wrong. It still directs coercion, but a call that does not fit it
   * runs. Default: `true`.
   */
  enforceSchema?: boolean | undefined;
  limits?: Partial<Limits> | undefined;
  /** `"ignore"` leaves JSON Schema's `format` unchecked. Default: `"check"`. */
  formats?: "check" | "ignore" | undefined;
  /** Adapters advertise the provider's strict form, and a null for an optional key is dropped. */
  strict?: boolean | undefined;
  /** Mends the parsed arguments before coercion. It must not be async. A tool's runs after the gate's. */
  prepare?: Prepare | undefined;
}

/** Options of `createGate`. */
export interface GateOptions extends ToolOptions {
  /** What becomes of the good calls of a failed round. Default: `"skip"`. */
  siblings?: "skip" | "run" | undefined;
  /** This many failed rounds in a row give `stop`. Default: 3. */
  maxFailedRounds?: number | undefined;
  /** Further finish reasons to treat as a normal end. */
  normalFinishReasons?: readonly string[] | undefined;
  /** Further finish reasons that report a cut. All reasons match whatever their case and separators. */
  cutFinishReasons?: readonly string[] | undefined;
  /** `"ignore"` makes a turn `done` although it announced a call, or wrote one as text. Default: `"retry"`. */
  lostCalls?: "retry" | "ignore" | undefined;
  /** `"retry"` makes a failed round of a turn that ends with nothing to show. Default: `"done"`. */
  noReply?: "done" | "retry" | undefined;
  /** `lenient` from `toolgate/lenient`, for those who prefer a checked guess to a retry. */
  fallback?: Fallback | undefined;
  /** Gives the text that the model reads about a refused call. If it gives nothing, the gate's own stands. */
  feedback?: ((refusal: Refuse) => string | undefined) | undefined;
  /** Called for a tool whose schema is broken, which is then left out. By default `createGate` throws. */
  onInvalidTool?: ((name: string, error: Error) => void) | undefined;
}

export interface Settings {
  /** What a tool's own options override. */
  readonly policy: Policy;
  readonly runsSiblings: boolean;
  readonly maxFailedRounds: number;
  readonly reasons: OwnReasons;
  readonly retriesLostCalls: boolean;
  readonly retriesNoReply: boolean;
  readonly feedback: GateOptions["feedback"];
}

export const TOOL_OPTIONS = [
  "repairs",
  "screens",
  "unknownKeys",
  "limits",
  "formats",
  "strict",
  "prepare",
  "confirm",
  "enforceSchema",
] as const;
const OPTIONS = [
  ...TOOL_OPTIONS,
  "siblings",
  "maxFailedRounds",
  "normalFinishReasons",
  "cutFinishReasons",
  "lostCalls",
  "noReply",
  "fallback",
  "feedback",
  "onInvalidTool",
];

/** Checks an option that is one of a few values. */
export function choice<Value>(
  name: string,
  value: Value | undefined,
  allowed: readonly Value[],
): Value | undefined {
  if (value !== undefined && !allowed.includes(value))
    badOption(name, allowed.map((one) => JSON.stringify(one)).join(" or "));
  return value;
}

export function settingsOf(options: GateOptions): Settings {
  if (!isObject(options as unknown)) throw new TypeError("toolgate: the options must be an object.");
  for (const name of Object.keys(options))
    if (!OPTIONS.includes(name)) badOption(name, `one of ${OPTIONS.join(", ")}`);
  const { maxFailedRounds = 3, fallback, feedback } = options;
  if (!isBound(maxFailedRounds)) badOption("maxFailedRounds", "a whole number above 0");
  if (fallback !== undefined && typeof fallback?.["~guess"] !== "function") {
    badOption("fallback", 'the export "lenient" of "toolgate/lenient"');
  }
  for (const name of ["feedback", "onInvalidTool"] as const)
    if (options[name] !== undefined && typeof options[name] !== "function") badOption(name, "a function");
  return {
    policy: policyOf(options, { ...defaultPolicy(), fallback }),
    runsSiblings: choice("siblings", options.siblings, ["skip", "run"]) === "run",
    maxFailedRounds,
    reasons: reasonsOf(options),
    retriesLostCalls: choice("lostCalls", options.lostCalls, ["retry", "ignore"]) !== "ignore",
    retriesNoReply: choice("noReply", options.noReply, ["done", "retry"]) === "retry",
    feedback,
  };
}

function reasonsOf({ normalFinishReasons = [], cutFinishReasons = [] }: GateOptions): OwnReasons {
  const isWord = (reason: unknown): boolean => typeof reason === "string";
  if (!Array.isArray(cutFinishReasons) || !cutFinishReasons.every(isWord))
    badOption("cutFinishReasons", "an array of strings");
  const reasons = new Map<string, "normal" | "cut">(
    cutFinishReasons.map((one) => [foldedReason(one), "cut"]),
  );
  const canBeNormal = (reason: unknown): boolean => isWord(reason) && kindOfReason(reason, reasons) !== "cut";
  if (!Array.isArray(normalFinishReasons) || !normalFinishReasons.every(canBeNormal))
    badOption("normalFinishReasons", 'an array of strings, none of which reports a cut as "length" does');
  for (const reason of normalFinishReasons) reasons.set(foldedReason(reason), "normal");
  return reasons;
}

function defaultPolicy(): Policy {
  return {
    ...rulesOf(),
    schema: undefined,
    aliases: new Map(),
    preparers: [],
    screens: defaultScreens,
    hasOnlyDefaultScreens: true,
    takesConfirmation: true,
    fallback: undefined,
    enforcesSchema: true,
    refusesUnknownKeys: true,
    isStrict: false,
    ignoresFormats: false,
  };
}

/** Checks some options, and takes the others from `base`. */
export function policyOf(options: ToolOptions, base: Policy): Policy {
  if (TOOL_OPTIONS.every((name) => options[name] === undefined)) return base;
  const { repairs = [...base.allowed], screens = base.screens, prepare } = options;
  if (prepare !== undefined && typeof prepare !== "function") badOption("prepare", "a function");
  const isScreen = (one: Screen): boolean => typeof one === "function" || strictScreens.includes(one);
  if (!Array.isArray(screens) || !screens.every(isScreen))
    badOption("screens", `an array of functions and of ${strictScreens.join(", ")}`);
  const unknownKeys = choice("unknownKeys", options.unknownKeys, ["refuse", "schema"]);
  const formats = choice("formats", options.formats, ["check", "ignore"]);
  return {
    ...base,
    ...rulesOf(repairs, options.limits, base.limits),
    preparers: prepare ? [...base.preparers, prepare] : base.preparers,
    screens: [...screens],
    hasOnlyDefaultScreens: screens.every((one) => defaultScreens.includes(one as ScreenName)),
    refusesUnknownKeys: unknownKeys ? unknownKeys === "refuse" : base.refusesUnknownKeys,
    takesConfirmation: choice("confirm", options.confirm, [true, false]) ?? base.takesConfirmation,
    enforcesSchema: choice("enforceSchema", options.enforceSchema, [true, false]) ?? base.enforcesSchema,
    isStrict: choice("strict", options.strict, [true, false]) ?? base.isStrict,
    ignoresFormats: formats ? formats === "ignore" : base.ignoresFormats,
  };
}
