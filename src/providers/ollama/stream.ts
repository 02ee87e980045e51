import type { Assembler, StreamReport, TurnFacts } from "../../kit.js";
import { append, extend, type Fields, fieldsOf } from "../../kit.js";
import { callsIn, factsOf } from "./turn.js";

export class OllamaAssembler implements Assembler {
  private readonly message: Fields = { role: "assistant", content: "" };
  private last: Fields = {};
  private callCount = 0;

  constructor(private readonly report: StreamReport) {}

  add(part: Fields): boolean {
    if (!("done" in part || "error" in part)) return false;
    const { message, report } = this;
    this.last = part;
    for (const [key, value] of Object.entries(fieldsOf(part.message))) {
      if (Array.isArray(value)) extend(message, key, value);
      else if (key === "content" || key === "thinking") append(message, key, value);
      else if (key !== "__proto__") message[key] ||= value;
    }
    for (const call of callsIn(fieldsOf(part.message)))
      report.call(this.callCount++, call, call.arguments ?? {});
    if (part.error) report.reasons.fail();
    if (part.done === true) report.reasons.add(part.done_reason).end();
    return true;
  }

  finish(): TurnFacts {
    return factsOf(this.message, this.last);
  }
}
