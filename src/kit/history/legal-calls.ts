import { advertisedName } from "../../gate/names.js";
import { parseArguments } from "../../gate/parse-arguments.js";
import type { Answer } from "../adapters/answers.js";
import type { Dialect } from "../adapters/definitions.js";
import { isFields, nonEmpty, strictObject } from "../fields.js";
import { mendedIds } from "../ids.js";
import { resultText } from "../output.js";
import { isJson, wellFormed } from "../stored-calls.js";
import type { Draft } from "./draft.js";
import type { HistoryForm, Identity } from "./form.js";
import type { StoredTurn } from "./outline.js";

/** The name for a call that has none, which `reply` uses too. */
const NO_NAME = "_";

export type LegalCall = Pick<Answer, "id" | "name" | "arguments">;

/** The id, name and arguments that each call of a turn should have. A call that has others is rewritten. */
export function makeLegal(turn: StoredTurn, dialect: Dialect, form: HistoryForm, draft: Draft): LegalCall[] {
  const ids = legalIds(turn, dialect);
  return turn.calls.map((call, at) => {
    const { body, isOptional, needsNoId } = call.stored;
    const id = needsNoId || (isOptional && !body) ? call.id : ids[at];
    const name = body ? nameFor(call.name, form.names) : (call.name ?? "");
    const input = body && "arguments" in body ? argumentsFor(body.arguments, dialect) : undefined;
    const legal = { id, name, arguments: input };
    const hasBadName = body !== undefined && name !== call.name;
    const hasBadArguments = !Object.is(input, body?.arguments);
    if (id === call.id && !hasBadName && !hasBadArguments) return legal;
    if (id !== call.id) draft.note("bad-id", call);
    if (hasBadName) draft.note("bad-name", call);
    if (hasBadArguments) draft.note("bad-arguments", call);
    draft.replace(call, [form.writeCall(call.part, legal)]);
    return legal;
  });
}

/** Whether no two calls share an id. */
function haveOwnIds(calls: readonly Identity[]): boolean {
  if (calls.length === 1) return true;
  const ids = calls.map(({ id }) => id).filter((id) => id !== undefined);
  return new Set(ids).size === ids.length;
}

function isLegalId(id: unknown, { ids, needsNoId = false }: Dialect): boolean {
  const given = nonEmpty(id);
  return given === undefined ? needsNoId && id === undefined : (ids?.test(given) ?? true);
}

function legalIds({ calls, start }: StoredTurn, dialect: Dialect): (string | undefined)[] {
  if (haveOwnIds(calls) && calls.every(({ id }) => isLegalId(id, dialect))) return calls.map(({ id }) => id);
  return mendedIds(
    calls.map(({ id: own, name = "" }) => ({ id: own, name })),
    dialect,
    `${start}`,
  );
}

/** A tool whose own name the API rejects was advertised under this one. */
function nameFor(name: string | undefined, names: RegExp | undefined): string {
  return name ? advertisedName(name, names) : NO_NAME;
}

/** Arguments in the API's form. What cannot be read becomes `{}`, and is never completed. */
function argumentsFor(stored: unknown, { takesText, needsNoId }: Dialect): unknown {
  if (typeof stored !== "string") {
    if (!takesText) return isFields(stored) || (needsNoId && stored === undefined) ? stored : {};
    const text = isFields(stored) ? resultText(stored) : "{}";
    return isJson(text) ? text : "{}";
  }
  if (takesText && isJson(stored)) return stored;
  const parsed = parseArguments(stored);
  const value = wellFormed(parsed.ok ? parsed.value : {});
  return takesText ? JSON.stringify(value) : parsed.ok ? value : (strictObject(stored) ?? value);
}
