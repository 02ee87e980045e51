// What a call should look like in the history. Broken arguments or names there make servers reject every later request.

import type { Round, ToolCall, Verdict } from "../base/types.js";
import { advertisedName } from "../gate/names.js";
import { isContainer, type JsonObject, sameJson } from "../json/value.js";
import { type Naming, PLAIN_NAME } from "./adapters/naming.js";
import { strictObject } from "./fields.js";

const LONE_SURROGATE = /\p{Cs}/gu;
/** A key that a refused call made up is not worth more of the history than this. */
const LONGEST_KEY = 256;
const BEFORE_THE_NAME_IS_KNOWN = ["unknown-tool", "truncated", "interrupted", "too-large"];

/** How many of a round's calls go back. Of too many, one is enough to tell the model why none ran. */
export function storedCount({ calls }: Round): number {
  const [first] = calls;
  return first?.action === "refuse" && first.error.code === "too-many-calls" ? 1 : calls.length;
}

/** The arguments to store. Those of a call that runs are exact, since a framework runs what it stores. */
export function storedArguments(verdict: Verdict): JsonObject {
  if (verdict.action === "run") return verdict.replay;
  return verdict.action === "refuse" && hasLongKey(verdict.replay) ? {} : wellFormed(verdict.replay);
}

/** The arguments to store, as JSON text. Text that needs no change stays as the model wrote it. */
export function storedText(sent: unknown, verdict: Verdict, stored = storedArguments(verdict)): string {
  const isWorthReading = verdict.action !== "refuse" || verdict.error.category !== "too-large";
  const isIntact = typeof sent === "string" && isWorthReading && sameJson(stored, strictObject(sent));
  return isIntact ? sent : JSON.stringify(stored);
}

/** A made-up name such as `multi_tool_use.parallel` makes the provider reject its own turn. */
export function storedName(
  { name, namespace }: ToolCall,
  verdict: Verdict,
  { names = PLAIN_NAME, keepsToolNames }: Naming,
): { name: string; namespace: string | undefined } {
  const isRespelled = verdict.repairs.some(({ kind }) => kind === "tool-name");
  if (
    !isRespelled &&
    verdict.action === "refuse" &&
    BEFORE_THE_NAME_IS_KNOWN.includes(verdict.error.category)
  )
    return { name: legalName(name, names), namespace: namespace && legalName(namespace, names) };
  const known = isRespelled
    ? splitName(verdict.shownName ?? verdict.name, namespace !== undefined)
    : { name, namespace };
  return keepsToolNames || names.test(known.name)
    ? known
    : { name: advertisedName(verdict.name, names), namespace: undefined };
}

/** A tool's name as a call with or without a namespace writes it. */
export function splitName(
  whole: string,
  hasNamespace: boolean,
): { name: string; namespace: string | undefined } {
  const dot = hasNamespace ? whole.indexOf(".") : -1;
  return { name: whole.slice(dot + 1), namespace: dot === -1 ? undefined : whole.slice(0, dot) };
}

/** A name that no tool has, in a form that the API accepts. */
function legalName(sent: string, names: RegExp): string {
  if (names.test(sent)) return sent;
  return sent
    .slice(0, 64)
    .replace(/^(?![a-z_])/i, "_")
    .slice(0, 64)
    .replace(/[^\w-]/g, "_");
}

function hasLongKey(value: unknown): boolean {
  return (
    isContainer(value) &&
    Object.entries(value).some(([key, member]) => key.length > LONGEST_KEY || hasLongKey(member))
  );
}

/** A value with U+FFFD for each half of a surrogate pair, which some providers reject. Only what changes is copied. */
export function wellFormed<Value>(value: Value, isKept?: (container: object) => boolean): Value {
  if (typeof value === "string") return value.replace(LONE_SURROGATE, "\ufffd") as Value;
  if (!isContainer(value) || ArrayBuffer.isView(value) || isKept?.(value)) return value;
  const entries = Object.entries(value);
  const mended = entries.map(([key, member]) => [wellFormed(key), wellFormed(member, isKept)] as const);
  if (
    mended.every(
      ([key, member], index) => key === entries[index]?.[0] && Object.is(member, entries[index][1]),
    )
  )
    return value;
  return (Array.isArray(value) ? mended.map(([, member]) => member) : Object.fromEntries(mended)) as Value;
}

const STRING = String.raw`"[ !#-[\]-\uffff]*(?:\\["\\/bfnrt][ !#-[\]-\uffff]*)*"`;
const MEMBER = String.raw`${STRING}: ?(?:${STRING}|0|[1-9]\d*|true|false|null)`;
/** Most arguments are a short, flat object, and matching one takes a fraction of the time of building it. */
const FLAT_OBJECT = /* @__PURE__ */ new RegExp(String.raw`^\{(?:${MEMBER}(?:, ?${MEMBER})*)?\}$`);
const LONGEST_MATCHED = 256;

export function isJson(text: string): boolean {
  if (text.length <= LONGEST_MATCHED && FLAT_OBJECT.test(text)) return true;
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}
