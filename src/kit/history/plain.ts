import type { Dialect } from "../definitions.js";
import { fieldsOf, isFields, nonEmpty } from "../fields.js";
import type { HistoryForm, StoredCall } from "./form.js";
import { haveOwnIds, isLegal } from "./legal-calls.js";
import { answers } from "./pairing.js";

/**
 * Whether each turn's calls are legal, and are answered right after it and in order. Most histories end here, after
 * one walk. At any doubt the pairing decides.
 */
export function isPlainlyPaired(dialect: Dialect, form: HistoryForm, messages: readonly unknown[]): boolean {
  const { areTogether, needName } = form.results;
  let calls: StoredCall[] = [];
  let answered = 0;
  for (const stored of messages) {
    const message = fieldsOf(stored);
    const parts = form.partsOf(message);
    if (form.isModel(message)) {
      if (calls.length > 0 && (answered > 0 || !form.continuesTurn?.(message))) return false;
      for (let at = 0; at < parts.length; at++) {
        const part = parts[at];
        const call = isFields(part) ? form.callIn(part, message, at) : undefined;
        if (call && !isLegal(call, dialect, form)) return false;
        if (call) calls.push(call);
      }
      continue;
    }
    for (const part of parts) {
      const call = calls[answered];
      const result = isFields(part) ? form.resultIn(part) : undefined;
      if (!call && !result) continue;
      if (!call || !result || !answers(call, result) || (needName && !nonEmpty(result.name))) return false;
      answered++;
    }
    if (answered < calls.length) {
      if (areTogether || answered === 0) return false;
    } else if (answered > 0) {
      if (!haveOwnIds(calls)) return false;
      calls = [];
      answered = 0;
    }
  }
  return calls.length === 0;
}
