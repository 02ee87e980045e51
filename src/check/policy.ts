import type { Prepare, Screen } from "../base/types.js";
import type { Reading } from "../json/reader.js";
import type { Rules } from "../json/rules.js";
import type { JsonObject } from "../json/value.js";
import type { CompiledSchema } from "../schema/compile.js";

/** A last resort for text with a syntax fault. The only one is `lenient`, from `toolgate/lenient`. */
export interface Fallback {
  /** Internal, and no part of the public contract. */
  readonly "~guess": (text: string, rules: Rules) => Reading<JsonObject> | undefined;
}

/** Longer text is never shown to the fallback. */
export const LONGEST_GUESS = 16_384;

/** All that decides a call to one tool: its own options, over the gate's. */
export interface Policy extends Rules {
  /** If not, the schema only directs coercion. */
  readonly enforcesSchema: boolean;
  readonly refusesUnknownKeys: boolean;
  /** Under `strict` a model must write null for a key that it leaves out, whatever `repairs` allows. */
  readonly isStrict: boolean;
  readonly ignoresFormats: boolean;
  /** None for a free-text tool. */
  readonly schema: CompiledSchema | undefined;
  readonly aliases: ReadonlyMap<string, string>;
  /** The gate's `prepare`, and then the tool's. */
  readonly preparers: readonly Prepare[];
  readonly screens: readonly Screen[];
  /** Every screen is one of the default ones, so a single test can pass most strings. */
  readonly hasOnlyDefaultScreens: boolean;
  /** A model may answer a built-in screen with `_confirm`. */
  readonly takesConfirmation: boolean;
  readonly fallback: Fallback | undefined;
}
