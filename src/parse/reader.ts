import { isObject, type JsonObject, owns, sameJson } from "../json.js";
import { logRepair } from "../repairs.js";
import type { Path, Repair, RepairKind } from "../verdict.js";
import { closingBacktick } from "./backticks.js";
import { type EscapedString, findDoubtful } from "./doubt.js";
import { type Fault, type FaultCode, fault } from "./fault.js";
import { JSON_NUMBER, numberOf } from "./numbers.js";
import type { Rules } from "./rules.js";
import { closingQuote, decode, isDrivePath, isSpace } from "./strings.js";
import { isUnsafeEntry } from "./survey.js";

/** A value that was read, and what it took. */
export interface Reading<Value = unknown> {
  ok: true;
  value: Value;
  repairs: Repair[];
  /** How many values it holds. */
  size: number;
  /** The text that it came from; none for parsed input. */
  text: string | undefined;
  /** The first number that lost digits. Such numbers stand as NaN in `value`. */
  imprecise: Fault | undefined;
}

/** A path as a linked list, so that noting a place costs the same at any depth. */
type Trail = { up: Trail; key: string | number } | undefined;

interface Open {
  container: JsonObject | unknown[];
  trail: Trail;
  parent: Open | undefined;
  depth: number;
}

const FENCE = /(`+|~+)[\w+-]*/y;
const NUMERAL = /[-+.\deE]+/y;
const WORD = /[\p{L}_$][\p{L}\w$]*/uy;
// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what JSON forbids in a string
const CONTROL = /[\x00-\x1f]/;
const LITERALS = { true: true, false: false, null: null, True: true, False: false, None: null };

function pathOf(trail: Trail): Path {
  const path: Path = [];
  for (let step = trail; step; step = step.up) path.push(step.key);
  return path.reverse();
}

/**
 * The one grammar: JSON and every recoverable dialect. It reads them all whatever the rules allow and judges
 * at the end, so that cut text is `truncated` in any dialect and before any hazard. Its members are `#` names
 * because minifiers shorten those.
 */
class Reader {
  #at = 0;
  #size = 0;
  #open: Open | undefined;
  #trail: Trail;
  #repairs: Repair[] = [];
  readonly #escaped: (EscapedString & { trail: Trail; position: number })[] = [];
  #hasPython = false;
  #forbidden: Fault | undefined;
  #hazard: Fault | undefined;
  #imprecise: Fault | undefined;
  readonly #text: string;
  readonly #rules: Rules;
  readonly #numbersAsText: boolean;

  constructor(text: string, rules: Rules, numbersAsText: boolean) {
    this.#text = text;
    this.#rules = rules;
    this.#numbersAsText = numbersAsText;
  }

  read(): Reading | Fault {
    const fence = this.#openFence();
    const value = this.#readRepeated();
    if (fence) this.#closeFence(fence);
    if (this.#skipSpace()) this.#stop("expected-end");
    this.#judgeEscapes();
    return (
      this.#forbidden ??
      this.#hazard ?? {
        ok: true,
        value,
        repairs: this.#repairs,
        size: this.#size,
        text: this.#text,
        imprecise: this.#imprecise,
      }
    );
  }

  #openFence(): string | undefined {
    this.#peek();
    FENCE.lastIndex = this.#at;
    const fence = FENCE.exec(this.#text)?.[1];
    if (!fence) return undefined;
    if (fence.length < 3) this.#stopAtPart(this.#at + fence.length, "expected-value");
    this.#repair("code-fence");
    this.#at = FENCE.lastIndex;
    return fence;
  }

  #closeFence(fence: string): void {
    this.#peek();
    const start = this.#at;
    while (this.#text[this.#at] === fence[0]) this.#at++;
    if (this.#at - start < fence.length) this.#stopAtPart(this.#at, "expected-end");
  }

  /** Reads the payload's value. Faulty stream assembly puts `{}` before it, or repeats it. */
  #readRepeated(): unknown {
    this.#peek();
    let start = this.#at;
    let value = this.#readValue();
    let source = this.#text.slice(start, this.#at);
    let isEmpty = this.#size === 1;
    while (isObject(value) && this.#skipSpace() === "{") {
      start = this.#at;
      const [sizeBefore, repairsBefore] = [this.#size, [...this.#repairs]];
      const next = this.#readValue();
      const nextSource = this.#text.slice(start, this.#at);
      if (isEmpty) [value, source, isEmpty] = [next, nextSource, this.#size === sizeBefore + 1];
      else if (source === nextSource) this.#repairs = repairsBefore;
      else {
        this.#hazard ??= this.#fault("duplicate-object", start);
        continue;
      }
      if (!this.#repairs.some(({ kind }) => kind === "stream-artifact"))
        this.#repair("stream-artifact", start);
    }
    return value;
  }

  /** A loop, not recursion, so that no depth can overflow the stack. */
  #readValue(): unknown {
    for (;;) {
      const first = this.#peek();
      if (++this.#size > this.#rules.limits.values) this.#stop("too-many-values");
      let value: unknown;
      if (first === "{" || first === "[") {
        const open = this.#enter(first === "{" ? {} : []);
        if (this.#startMember(open)) continue;
        value = this.#leave(open);
      } else {
        value = this.#readScalar(first);
      }
      while (this.#open) {
        this.#store(this.#open, value);
        if (this.#continues(this.#open, value)) break;
        value = this.#leave(this.#open);
      }
      if (!this.#open) return value;
    }
  }

  #enter(container: Open["container"]): Open {
    const depth = (this.#open?.depth ?? 0) + 1;
    if (depth > this.#rules.limits.depth) this.#stop("too-deep");
    this.#at++;
    this.#open = { container, trail: this.#trail, parent: this.#open, depth };
    return this.#open;
  }

  #leave(open: Open): unknown {
    this.#at++;
    this.#open = open.parent;
    this.#trail = open.trail;
    return open.container;
  }

  /** Moves to the value of the next member. False if the closer comes instead. */
  #startMember({ container, trail }: Open): boolean {
    this.#trail = trail;
    const first = this.#peek();
    if (first === closerOf(container)) return false;
    if (Array.isArray(container)) {
      this.#trail = { up: trail, key: container.length };
      return true;
    }
    this.#trail = { up: trail, key: this.#readKey(first) };
    if (this.#peek() !== ":") this.#stop("expected-colon");
    this.#at++;
    return true;
  }

  /** Reads what follows a member. True if another member does. */
  #continues(open: Open, member: unknown): boolean {
    const next = this.#peek();
    if (next === closerOf(open.container)) return false;
    if (next !== ",") {
      this.#stop(
        typeof member === "number" && /[-+*/^%_a-z]/i.test(next) ? "expected-numeral" : "expected-comma",
      );
    }
    const comma = this.#at++;
    if (this.#startMember(open)) return true;
    this.#repair("trailing-comma", comma);
    return false;
  }

  #store({ container }: Open, value: unknown): void {
    if (Array.isArray(container)) {
      container.push(value);
      return;
    }
    const key = this.#trail?.key as string;
    if (isUnsafeEntry(key, value)) this.#hazard ??= this.#fault("unsafe-key");
    else if (!owns(container, key)) container[key] = value;
    else if (!this.#hazard && !sameJson(container[key], value)) this.#hazard = this.#fault("duplicate-key");
  }

  #readKey(first: string): string {
    if (first === '"' || first === "'") return this.#readString(first);
    const word = this.#match(WORD) ?? this.#stop("expected-key");
    this.#repair("bare-key");
    this.#at += word.length;
    return word;
  }

  #readScalar(first: string): unknown {
    if (first === '"' || first === "'") return this.#readString(first);
    if (first === "`" && this.#open) return this.#readBackticks(Array.isArray(this.#open.container));
    return first === "-" || (first >= "0" && first <= "9") ? this.#readNumber() : this.#readLiteral();
  }

  #readLiteral(): unknown {
    const word = this.#match(WORD) ?? this.#stop("expected-value");
    if (!owns(LITERALS, word)) {
      const couldGoOn = Object.keys(LITERALS).some((literal) => literal.startsWith(word));
      this.#stopAtPart(couldGoOn ? this.#at + word.length : -1, "expected-value");
    }
    if (word < "a") this.#repairPython(this.#at);
    this.#at += word.length;
    return LITERALS[word as keyof typeof LITERALS];
  }

  #readNumber(): number | string {
    const numeral = this.#match(NUMERAL) as string;
    if (!JSON_NUMBER.test(numeral)) {
      this.#stopAtPart(JSON_NUMBER.test(`${numeral}0`) ? this.#at + numeral.length : -1, "expected-value");
    }
    const value = this.#numbersAsText ? numeral : numberOf(numeral);
    if (Number.isNaN(value)) this.#imprecise ??= this.#fault("imprecise-number");
    this.#at += numeral.length;
    return value;
  }

  #readString(quote: string): string {
    const position = this.#at;
    const end = closingQuote(this.#text, quote, position + 1);
    if (end === -1) this.#stopAtEnd();
    const body = this.#text.slice(position + 1, end);
    this.#at = end + 1;
    const isPython = quote === "'";
    if (isPython) this.#repairPython(position);
    const control = body.search(CONTROL);
    if (control !== -1) this.#repair("control-character", position + 1 + control);
    if (!body.includes("\\")) return body;

    const decoded = decode(body, isPython);
    const { allowed } = this.#rules;
    const isLiteral = decoded.hasInvalid && allowed.has("windows-path") && isDrivePath(body);
    if (decoded.hasInvalid) {
      // A path without accidental escapes reads the same either way, so it reports the narrower kind.
      const needsPathRule = isLiteral && (decoded.value !== body || !allowed.has("invalid-escape"));
      this.#repair(needsPathRule ? "windows-path" : "invalid-escape", position);
    }
    const hasControl = control !== -1;
    this.#escaped.push({ body, decoded, isPython, hasControl, isLiteral, trail: this.#trail, position });
    return isLiteral ? body : decoded.value;
  }

  #readBackticks(inArray: boolean): string {
    const start = this.#at + 1;
    const { end, isDoubtful } = closingBacktick(this.#text, start, inArray) ?? this.#stopAtEnd();
    this.#repair("backtick-string");
    if (isDoubtful) this.#hazard ??= this.#fault("doubtful-backticks");
    this.#at = end + 1;
    return this.#text.slice(start, end);
  }

  #judgeEscapes(): void {
    const doubtful = findDoubtful(this.#escaped, this.#hasPython);
    if (!doubtful) return;
    this.#trail = doubtful.trail;
    if (this.#rules.allowed.has("doubtful-escape")) this.#repair("doubtful-escape");
    else this.#hazard ??= this.#fault("doubtful-escape", doubtful.position);
  }

  #repair(kind: RepairKind, position: number = this.#at): void {
    if (this.#rules.allowed.has(kind)) logRepair(this.#repairs, kind, () => pathOf(this.#trail));
    else this.#forbidden ??= { ...this.#fault("forbidden-repair", position), repair: kind };
  }

  #repairPython(position: number): void {
    this.#hasPython = true;
    this.#repair("python-literal", position);
  }

  #match(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.#at;
    return pattern.test(this.#text) ? this.#text.slice(this.#at, pattern.lastIndex) : undefined;
  }

  /** Skips white space and gives the next character, or "" at the end. */
  #skipSpace(): string {
    while (this.#at < this.#text.length && isSpace(this.#text.charCodeAt(this.#at))) this.#at++;
    return this.#text.charAt(this.#at);
  }

  /** The next character, where the text may not end. */
  #peek(): string {
    return this.#skipSpace() || this.#stopAtEnd();
  }

  #fault(code: FaultCode, position: number = this.#at): Fault {
    return fault(code, pathOf(this.#trail), position);
  }

  #stop(code: FaultCode): never {
    // Not an Error: this never leaves the module, and a stack trace would cost more than the reading.
    throw this.#fault(code);
  }

  #stopAtEnd(): never {
    this.#at = this.#text.length;
    this.#stop("cut-text");
  }

  /** Stops at a part of a token: cut text if the text ends where the part does, and a mistake if not. */
  #stopAtPart(partEnd: number, code: FaultCode): never {
    return partEnd === this.#text.length ? this.#stopAtEnd() : this.#stop(code);
  }
}

function closerOf(container: Open["container"]): string {
  return Array.isArray(container) ? "]" : "}";
}

/** Reads text of any JSON type. With `numbersAsText`, each number comes back as the characters written. */
export function readText(text: string, rules: Rules, numbersAsText = false): Reading | Fault {
  try {
    return new Reader(text, rules, numbersAsText).read();
  } catch (thrown) {
    if (thrown instanceof Error) throw thrown;
    return thrown as Fault;
  }
}
