// Format 1 has the refused call's fields at the top of the stand-in's arguments, and its whole result as `output`.
import type * as kit from "../../kit.js";

const TRAILER = /\n\[failed round (\d+)\](?: (.+))?$/;

/** A stand-in's arguments in today's form. */
export function upgradedArguments(stored: kit.Fields): kit.Fields {
  if (stored.format !== undefined || typeof stored.output !== "string") return stored;
  return { ...upgradedResult(stored.output), call: stored };
}

/** What a stand-in's result says, in today's form. */
export function upgradedResult(text: string): kit.Fields {
  const [trailer = "", count, notice] = TRAILER.exec(text) ?? [];
  return { failedRounds: Number(count), notice, feedback: text.slice(0, text.length - trailer.length) };
}
