// What a call should look like in the history. Broken arguments or names there make servers reject every later request.
import { legalName } from "../gate/names.js";
import { isContainer, type JsonObject, sameJson } from "../json/value.js";
import type { Round, ToolCall, Verdict } from "../types.js";
import { strictObject } from "./fields.js";

/** The names that an API accepts, unless its dialect says otherwise. */
export const PLAIN_NAME = /^[\w-]{1,64}$/;
const LONE_SURROGATE = /\p{Cs}/gu;
/** A key that a refused call made up is not worth more of the history than this. */
const LONGEST_KEY = 256;
const BEFORE_THE_NAME_IS_KNOWN = ["unknown-tool", "truncated", "interrupted", "too-large"];

/** How many of a round's calls go back. Of a flood, one is enough to tell the model why none ran. */
export function storedCount({ calls }: Round): number {
  const [first] = calls;
  return first?.action === "refuse" && first.error.code === "too-many-calls" ? 1 : calls.length;
}

/** The arguments to store. Those of a call that runs are exact, since a framework runs what it stores. */
export function storedArguments(verdict: Verdict): JsonObject {
  if (verdict.action === "run") return verdict.replay;
  return verdict.action === "refuse" && hasLongKey(verdict.replay) ? {} : wellFormed(verdict.replay);
}

/** The same as JSON text. Text that needs no change stays as the model wrote it. */
export function storedText(sent: unknown, verdict: Verdict, stored = storedArguments(verdict)): string {
  const isWorthReading = verdict.action !== "refuse" || verdict.error.category !== "too-large";
  const isIntact = typeof sent === "string" && isWorthReading && sameJson(stored, strictObject(sent));
  return isIntact ? sent : JSON.stringify(stored);
}

/** A made-up name such as `multi_tool_use.parallel` makes the provider reject its own turn. */
export function storedName(
  { name, namespace }: ToolCall,
  verdict: Verdict,
  {
    names = PLAIN_NAME,
    keepsToolNames,
  }: { names?: RegExp | undefined; keepsToolNames?: boolean | undefined },
): { name: string; namespace: string | undefined } {
  const advertised = (own: string): boolean => names.test(own) || keepsToolNames === true;
  if (verdict.repairs.some(({ kind }) => kind === "tool-name")) {
    const dot = namespace === undefined ? -1 : verdict.name.indexOf(".");
    const own = verdict.name.slice(dot + 1);
    const legal = legalName(verdict.name);
    const wasRenamed = !advertised(own) || (legal !== verdict.name && name.includes(legal.slice(-6)));
    if (wasRenamed) return { name: legal, namespace: undefined };
    return { name: own, namespace: dot === -1 ? undefined : verdict.name.slice(0, dot) };
  }
  if (verdict.action !== "refuse" || !BEFORE_THE_NAME_IS_KNOWN.includes(verdict.error.category)) {
    return advertised(name) ? { name, namespace } : { name: legalName(verdict.name), namespace: undefined };
  }
  const mend = (sent: string): string =>
    names.test(sent)
      ? sent
      : sent
          .slice(0, 64)
          .replace(/^(?![a-z_])/i, "_")
          .slice(0, 64)
          .replace(/[^\w-]/g, "_");
  return { name: mend(name), namespace: namespace && mend(namespace) };
}

function hasLongKey(value: unknown): boolean {
  return (
    isContainer(value) &&
    Object.entries(value).some(([key, member]) => key.length > LONGEST_KEY || hasLongKey(member))
  );
}

/** A value with U+FFFD for each half of a surrogate pair, which some providers reject. Only what changes is copied. */
export function wellFormed<Value>(value: Value): Value {
  if (typeof value === "string") return value.replace(LONE_SURROGATE, "\ufffd") as Value;
  if (!isContainer(value) || ArrayBuffer.isView(value)) return value;
  const entries = Object.entries(value);
  const mended = entries.map(([key, member]) => [wellFormed(key), wellFormed(member)] as const);
  if (
    mended.every(
      ([key, member], index) => key === entries[index]?.[0] && Object.is(member, entries[index][1]),
    )
  )
    return value;
  return (Array.isArray(value) ? mended.map(([, member]) => member) : Object.fromEntries(mended)) as Value;
}
