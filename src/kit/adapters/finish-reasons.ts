import type { Finish } from "../../base/types.js";
import { kindOfReason } from "../../gate/finish.js";
import { parseErrorReason } from "../server-errors.js";

/** Collects what a response says of its end, for the gate to judge under its own options. */
export class FinishReasons {
  private readonly given = new Map<string, { reason: string; callCount: number }>();
  /** The reasons since a call last grew. A reason says nothing of what comes after it. */
  private closing: string[] = [];
  private callCount = 0;
  private hasEnded = false;
  private hasFailed = false;

  /** Notes a reason, in the provider's own word. Anything but text is ignored. */
  add(reason: unknown): this {
    if (typeof reason !== "string" || reason === "") return this;
    const { callCount } = this;
    this.given.set(`${callCount} ${reason}`, { reason, callCount });
    this.closing.push(reason);
    return this.end();
  }

  /** Notes that the call at this index started or grew. */
  callGrew(index: number): void {
    this.callCount = Math.max(this.callCount, index + 1);
    if (!this.hasEnded) return;
    this.closing = [];
    this.hasEnded = false;
  }

  /** Notes an end marker that has no reason. A whole response has one by its nature. */
  end(): this {
    this.hasEnded = true;
    return this;
  }

  /** Notes an error. No later reason undoes it. If it is a server's parse error, the turn is a malformed one. */
  fail(error?: unknown): void {
    const reason = parseErrorReason(error);
    if (reason) this.add(reason);
    else this.hasFailed = true;
  }

  /** The fields for a turn. Without an end, the reason is `null`, or not known if none is required. */
  finish(isRequired = true): Pick<Finish, "finishReason" | "finishReasons"> {
    const { closing, given } = this;
    // A program that looks at this one field must not take the turn for a normal one.
    const telling = closing.find((reason) => kindOfReason(reason) !== "normal");
    const isOpen = this.hasFailed || (!this.hasEnded && (isRequired || given.size > 0));
    const finishReason = isOpen ? null : (telling ?? closing.at(-1));
    const finishReasons = [...given.values()];
    const saysMore = finishReasons.length > 1 || finishReasons.some(({ reason }) => reason !== finishReason);
    return saysMore ? { finishReason, finishReasons } : { finishReason };
  }
}
