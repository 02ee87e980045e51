import * as kit from "../../kit.js";
import { callsIn, factsOf } from "./turn.js";

export class OllamaAssembler implements kit.Assembler {
  private readonly message: kit.Fields = { role: "assistant", content: "" };
  private last: kit.Fields = {};
  private callCount = 0;

  constructor(private readonly report: kit.StreamReport) {}

  add(part: kit.Fields): boolean {
    if (!("done" in part || "error" in part)) return false;
    const { message, report } = this;
    this.last = part;
    for (const [key, value] of Object.entries(kit.fieldsOf(part.message))) {
      if (Array.isArray(value)) kit.extend(message, key, value);
      else if (key === "content" || key === "thinking") kit.append(message, key, value);
      else if (key !== "__proto__") message[key] ||= value;
    }
    const { content, thinking } = kit.fieldsOf(part.message);
    report.words({ text: content, reasoning: thinking });
    for (const call of callsIn(kit.fieldsOf(part.message)))
      report.call(this.callCount++, call, call.arguments ?? {});
    if (part.error) report.reasons.fail(part.error);
    if (part.done === true) report.reasons.add(part.done_reason).end();
    return true;
  }

  finish(): kit.TurnFacts {
    return factsOf(this.message, this.last);
  }
}
