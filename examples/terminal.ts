import { createInterface } from "node:readline";
import type { Result, Round, Run, Turn } from "toolgate";

const WIDTH = 150;

/** One short line, with nothing in it that a terminal would act on. */
function brief(value: unknown): string {
  const text = (typeof value === "string" ? value : JSON.stringify(value)) ?? "";
  const line = text.replace(/\p{Cc}/gu, " ");
  return line.length > WIDTH ? `${line.slice(0, WIDTH)}…` : line;
}

export function showRound(number: number, turn: Turn, round: Round): void {
  console.log(`\nTurn ${number} (finish reason: ${turn.finishReason ?? "none"}): ${round.action}`);
  for (const call of turn.calls) console.log(`  sent     ${brief(call.name)} ${brief(call.arguments)}`);
}

export function showResult({ call, ok, output }: Result): void {
  if (call.action === "run") {
    const kinds = [...new Set(call.repairs.map(({ kind }) => kind))].join(", ");
    const repaired = kinds ? ` (repaired: ${kinds})` : "";
    console.log(`  ${ok ? "ran     " : "failed  "} ${call.name} ${brief(call.args)}${repaired}`);
    console.log(`           -> ${brief(output)}`);
    return;
  }
  const heading =
    call.action === "skip"
      ? `skipped  ${call.name}`
      : `refused  ${call.error.toolName} (${call.error.category})`;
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
