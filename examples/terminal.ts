// The display. It is the same for every API.
import { createInterface } from "node:readline";
import type { Result, Round, Run, Turn } from "toolgate";
import type { PreviewEvent } from "toolgate/openai";

const WIDTH = 150;
const MARGIN = "           > ";

/** One short line, with nothing in it that a terminal would act on. */
export function brief(value: unknown): string {
  const text = (typeof value === "string" ? value : JSON.stringify(value)) ?? "";
  const line = text.replace(/[\p{Cc} ]+/gu, " ");
  return line.length > WIDTH ? `${line.slice(0, WIDTH)}…` : line;
}

/** The heading under which text is being written. */
let open: string | undefined;

function write(heading: string, text: string): void {
  if (open !== heading) process.stdout.write(`\n  ${heading.padEnd(8)} > `);
  open = heading;
  process.stdout.write(text.replace(/[^\P{Cc}\n]/gu, " ").replaceAll("\n", `\n${MARGIN}`));
}

export const showText = (delta: string): void => write("model", delta);
export const showReasoning = (delta: string): void => write("thinking", delta);

/** Shows a file while the model writes it. Only what is new gets printed, so the cost is linear. */
export function showPreview({ name, changes }: PreviewEvent): void {
  if (name !== "write_file") return;
  for (const change of changes) {
    const text = "append" in change ? change.append : change.value;
    if (change.path.join() !== "content" || typeof text !== "string") continue;
    if (!("append" in change)) open = undefined;
    write("writing", text);
  }
}

export function showRound(turn: Turn, round: Round): void {
  open = undefined;
  const ending = turn.stoppedEarly ? "stopped early" : `finish reason: ${turn.finishReason ?? "none"}`;
  console.log(`\n  round    ${round.action} (${ending})`);
  if (round.action === "retry" && round.feedback)
    console.log(`  refused  (${round.code})\n           | ${round.feedback}`);
  for (const call of turn.calls) console.log(`  sent     ${brief(call.name)} ${brief(call.arguments)}`);
}

export function showResult({ call, ok, output }: Result): void {
  if (call.action === "run") {
    const kinds = [...new Set(call.repairs.map(({ kind }) => kind))].join(", ");
    const repaired = kinds ? ` (repaired: ${kinds})` : "";
    console.log(`  ${ok ? "ran   " : "failed"}   ${call.name} ${brief(call.args)}${repaired}`);
    console.log(`           -> ${brief(output)}`);
    return;
  }
  const heading =
    call.action === "skip" ? `skipped  ${call.name}` : `refused  ${call.error.toolName} (${call.error.code})`;
  console.log(`  ${heading}\n${call.feedback.replace(/^/gm, "           | ")}`);
}

let answers: AsyncIterator<string> | undefined;

/** Shows the whole call, since that is what gets approved. Anything but a yes is a no, and so is no answer. */
export async function askPerson({ name, args }: Run): Promise<"yes" | "no" | "read-only"> {
  answers ??= createInterface({ input: process.stdin })[Symbol.asyncIterator]();
  process.stdout.write(`  Allow ${name} ${JSON.stringify(args)}? [y/N, or r to only read from now on] `);
  const { value = "" } = await answers.next();
  if (!process.stdin.isTTY) console.log(value);
  if (/^r$/i.test(value.trim())) return "read-only";
  return /^y(es)?$/i.test(value.trim()) ? "yes" : "no";
}
