// What the proxy prints. It holds no argument text, and nothing from a request's path or headers, where keys are.
import type { Round, Verdict } from "../../index.js";
import { counted, firstWord, fitted, printable } from "../terminal.js";

const MOST_BROKEN_SCHEMAS = 100;

export class Journal {
  private readonly counts = { turns: 0, calls: 0, repaired: 0, refused: 0, lost: 0, stops: 0 };
  private readonly brokenSchemas = new Set<string>();

  constructor(
    private readonly stream: NodeJS.WriteStream,
    private readonly isObserving: boolean,
  ) {}

  round(round: Round, model: string | undefined): void {
    const note = (count: keyof typeof this.counts, event: string, ...details: string[]): void => {
      this.counts[count]++;
      this.line(
        this.isObserving ? `would have ${event}` : event,
        fitted(model ?? "(no model)", 60),
        ...details,
      );
    };
    this.counts.turns++;
    this.counts.calls += round.calls.length;
    for (const verdict of round.calls) {
      const tool = firstWord(verdict.name);
      if (verdict.action === "refuse") note("refused", "refused", tool, verdict.error.code);
      else if (round.action === "run" && verdict.repairs.length > 0)
        note("repaired", "repaired", tool, kindsOf(verdict));
    }
    if (round.action === "run" || round.action === "done") return;
    if (round.calls.length === 0) note("lost", "refused", "(lost call)", `${round.code}`);
    if (round.action === "stop")
      note("stops", "stopped", `after ${counted(round.failedRounds, "failed round")}`);
  }

  /** An agent sends its tools with every request, so each is mentioned once. */
  brokenSchema(name: string): void {
    const tool = firstWord(name);
    if (this.brokenSchemas.has(tool) || this.brokenSchemas.size >= MOST_BROKEN_SCHEMAS) return;
    this.brokenSchemas.add(tool);
    this.line("warning", `the schema of ${tool} is broken, so no call to it passes the gate.`);
  }

  failure(status: number, message: string): void {
    this.line(`error ${status}`, message);
  }

  /** The agent sees only a broken connection, and cannot tell whose fault that is. */
  brokenAnswer(origin: string, reason: string): void {
    this.line("error", `the answer from ${origin} broke off: ${reason}`);
  }

  summary(): string {
    const { turns, calls, repaired, refused, lost, stops } = this.counts;
    if (turns === 0) return "Checked nothing: no Chat Completions request with tools was answered.";
    const events = `${repaired} repaired, ${refused} refused, ${lost} lost, ${counted(stops, "stop")}`;
    const total = `${counted(turns, "model turn")} with ${counted(calls, "call")}: ${events}.`;
    return this.isObserving ? `Observed ${total} Nothing was changed.` : `Checked ${total}`;
  }

  private line(...cells: string[]): void {
    const time = new Date().toTimeString().slice(0, 8);
    this.stream.write(`${printable([time, ...cells].join("  "))}\n`);
  }
}

/** A repair's path is left out, since its keys are the model's text. */
function kindsOf({ repairs }: Verdict): string {
  return [...new Set(repairs.map(({ kind }) => kind))].join(", ");
}
