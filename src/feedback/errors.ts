import type { CallError, Category, Finish } from "../verdict.js";

const MESSAGES: Record<Category, string> = {
  truncated: "The arguments were cut off.",
  interrupted: "The response was interrupted.",
  syntax: "The arguments are not valid JSON.",
  ambiguous: "The arguments are ambiguous.",
  "not-object": "The arguments are not a JSON object.",
  "unsafe-key": "The arguments hold an unsafe key.",
  "imprecise-number": "The arguments hold an imprecise number.",
  "too-large": "The call is too large.",
  "unknown-tool": "The tool is unknown.",
  schema: "The arguments do not fit the schema.",
};

/** Builds the loggable error. It takes no argument text, so it cannot leak any. */
export function callError(
  { category, position }: { category: Category; position?: number | undefined },
  toolName: string,
  argumentLength: number,
  { finishReason }: Finish,
): CallError {
  const error: CallError = { category, message: MESSAGES[category], toolName, argumentLength };
  if (finishReason !== undefined) error.finishReason = finishReason;
  if (position !== undefined) error.position = position;
  return error;
}

/** A name that the model may have made up, made fit for a log line. */
export function safeName(name: string): string {
  return name.slice(0, 64).replace(/[^\w.-]/g, "_");
}
