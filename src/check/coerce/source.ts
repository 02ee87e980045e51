import type { Problem } from "../../base/problem.js";
import { readNested } from "../../json/arguments.js";
import type { Numeral } from "../../json/numbers.js";
import type { Reading } from "../../json/reader.js";
import type { Rules } from "../../json/rules.js";
import type { JsonObject } from "../../json/value.js";

const MOST_LAYERS = 3;

/** The object or array that a value sits in, in the tree as it was read. */
export type Holder = JsonObject | unknown[];

/** Where values came from: the call's arguments, or a layer of stringified JSON inside them. */
export class Source {
  private nested: Map<Holder, Map<string | number, Source | Problem>> | undefined;
  private readonly rules: Rules;
  private readonly layer: number;
  /** All layers share the limit on values, or many small texts could each claim all of it. */
  private readonly total: { values: number };

  constructor(
    readonly reading: Reading,
    rules: Rules,
    layer = 0,
    total = { values: reading.size },
  ) {
    this.rules = rules;
    this.layer = layer;
    this.total = total;
  }

  /** A number that does not print as it was written. */
  numeral(holder: Holder, key: string | number): Numeral | undefined {
    return this.reading.numerals?.get(holder)?.get(key);
  }

  /** A number's characters as the model wrote them, if they can be known. */
  spelling(number: number, holder: Holder, key: string | number): string | undefined {
    if (!this.reading.isText && !Number.isSafeInteger(number)) return undefined;
    return this.numeral(holder, key)?.text ?? (this.reading.hasMovedNumerals ? undefined : String(number));
  }

  /** Reads a string as one more layer. Each string is read once, however many branches ask. */
  open(text: string, holder: Holder, key: string | number): Source | Problem | undefined {
    if (this.layer >= MOST_LAYERS) return undefined;

    this.nested ??= new Map();
    const opened = this.nested.get(holder) ?? new Map<string | number, Source | Problem>();
    this.nested.set(holder, opened);
    const layer = opened.get(key) ?? this.read(text);
    opened.set(key, layer);
    return layer;
  }

  private read(text: string): Source | Problem {
    const { allowed, limits } = this.rules;
    // The string itself was counted as one value, which its content replaces.
    const values = limits.values - this.total.values + 1;
    const reading = readNested(text, { allowed, limits: { ...limits, values } });
    if (!reading.ok) return reading;
    this.total.values += reading.size - 1;
    return new Source(reading, this.rules, this.layer + 1, this.total);
  }
}
