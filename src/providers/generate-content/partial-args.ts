import type * as kit from "../../kit.js";

const STEP = /\.([^.[]+)|\[(\d+)\]|\['((?:[^'\\]|\\.)*)'\]|\["((?:[^"\\]|\\.)*)"\]/y;

/** Builds a call's arguments from the pieces that Vertex AI streams, each a JSONPath and a value. */
export class PartialArgs {
  readonly value: kit.Fields = {};
  /** A piece did not fit, so `value` may not be what the model said. */
  private isBroken = false;
  /** The strings that are to be continued. */
  private readonly open = new Set<unknown>();

  get isWhole(): boolean {
    return !this.isBroken && this.open.size === 0;
  }

  markBroken(): void {
    this.isBroken = true;
  }

  add(piece: kit.Fields): void {
    const { jsonPath, stringValue, willContinue } = piece;
    const path = stepsOf(`${jsonPath}`) ?? [];
    const last = path.pop();
    let holder: unknown = this.value;
    for (const [index, key] of path.entries()) {
      holder = held(holder, key) ?? put(holder, key, typeof (path[index + 1] ?? last) === "number" ? [] : {});
    }
    const before = last === undefined ? undefined : held(holder, last);
    const isText = typeof before === "string";
    const given = "nullValue" in piece ? null : (stringValue ?? piece.numberValue ?? piece.boolValue);
    if (isText && (given === undefined || typeof given === "string"))
      put(holder, last as string, before + (given ?? ""));
    else if (last === undefined || before !== undefined || put(holder, last, given) === undefined)
      this.isBroken = true;
    if (willContinue) this.open.add(jsonPath);
    else this.open.delete(jsonPath);
  }
}

function stepsOf(jsonPath: string): (string | number)[] | undefined {
  if (jsonPath[0] !== "$") return undefined;
  const steps: (string | number)[] = [];
  for (STEP.lastIndex = 1; STEP.lastIndex < jsonPath.length; ) {
    const [, name, index, single, double] = STEP.exec(jsonPath) ?? [];
    const quoted = single ?? double;
    if (quoted !== undefined && /\\[^'"\\]/.test(quoted)) return undefined;
    const step = index === undefined ? (name ?? quoted?.replace(/\\(.)/g, "$1")) : Number(index);
    if (step === undefined) return undefined;
    steps.push(step);
  }
  return steps;
}

function held(holder: unknown, key: string | number): unknown {
  return isContainer(holder) && Object.hasOwn(holder, key) ? (holder as kit.Fields)[key] : undefined;
}

/** Gives the value back, or nothing if it has no place there. `__proto__` becomes a plain key, for the gate to refuse. */
function put(holder: unknown, key: string | number, value: unknown): unknown {
  const fits = Array.isArray(holder)
    ? typeof key === "number" && key <= holder.length
    : typeof key === "string";
  if (!isContainer(holder) || !fits) return undefined;
  Object.defineProperty(holder, key, { value, enumerable: true, writable: true, configurable: true });
  return value;
}

function isContainer(value: unknown): value is object {
  return typeof value === "object" && value !== null;
}
