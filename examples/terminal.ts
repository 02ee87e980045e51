import { createInterface } from "node:readline";
import type { Round, Run, Turn, Verdict } from "toolgate";
import type { PreviewEvent } from "toolgate/openai";

const WIDTH = 150;
const MARGIN = "           > ";

/** One short line, with nothing in it that a terminal would act on. */
export function brief(value: unknown): string {
  const text = (typeof value === "string" ? value : JSON.stringify(value)) ?? "";
  const line = text.replace(/[\p{Cc} ]+/gu, " ");
  return line.length > WIDTH ? `${line.slice(0, WIDTH)}…` : line;
}

/** Shows a file while the model writes it. Only what is new gets printed, so the cost is linear. */
export function showPreview({ name, changes }: PreviewEvent): void {
  if (name !== "write_file") return;
  for (const change of changes) {
    const text = "append" in change ? change.append : change.value;
    if (change.path.join() !== "content" || typeof text !== "string") continue;
    const printable = text.replace(/[^\P{Cc}\n]/gu, " ").replaceAll("\n", `\n${MARGIN}`);
    process.stdout.write("append" in change ? printable : `\n  writing  > ${printable}`);
  }
}

export function showRound(turn: Turn, round: Round): void {
  const ending = turn.stoppedEarly ? "stopped early" : `finish reason: ${turn.finishReason ?? "none"}`;
  console.log(`\n  round    ${round.action} (${ending})`);
  if (round.action === "retry" && round.feedback)
    console.log(`  refused  (${round.code})\n           | ${round.feedback}`);
  for (const call of turn.calls) console.log(`  sent     ${brief(call.name)} ${brief(call.arguments)}`);
}

export function showResult(call: Verdict, output: unknown): void {
  if (call.action === "run") {
    const kinds = [...new Set(call.repairs.map(({ kind }) => kind))].join(", ");
    const repaired = kinds ? ` (repaired: ${kinds})` : "";
    console.log(`  allowed  ${call.name} ${brief(call.args)}${repaired}`);
    console.log(`           -> ${brief(output)}`);
    return;
  }
  const heading =
    call.action === "skip" ? `skipped  ${call.name}` : `refused  ${call.error.toolName} (${call.error.code})`;
  console.log(`  ${heading}\n${call.feedback.replace(/^/gm, "           | ")}`);
}

let answers: AsyncIterator<string> | undefined;

/** Shows the whole call, since that is what gets approved. Anything but a yes is a no, and so is no answer. */
export async function askPerson({ name, args }: Run): Promise<boolean> {
  answers ??= createInterface({ input: process.stdin })[Symbol.asyncIterator]();
  process.stdout.write(`  Allow ${name} ${JSON.stringify(args)}? [y/N] `);
  const { value = "" } = await answers.next();
  if (!process.stdin.isTTY) console.log(value);
  return /^y(es)?$/i.test(value.trim());
}
