import { untilAborted } from "../../base/until-aborted.js";
import { grown } from "../../json/growing-text.js";

/** The callbacks for what the model says, in any API. */
export interface WordListeners {
  /** Gets the reply as it arrives. The pieces join to `turn.text`. */
  onText?: ((delta: string) => unknown) | undefined;
  /** Gets the reasoning as it arrives, as far as it can be read. */
  onReasoning?: ((delta: string) => unknown) | undefined;
}

type Kind = "reasoning" | "text";
/** What a turn, or one event of its stream, says. */
export type Words = { [One in Kind]?: unknown };

const KINDS: Kind[] = ["reasoning", "text"];

/** Waits for what a display's callback gave, but not past a cancel. Most give nothing, and need no listener. */
export function listened(given: unknown, signal: AbortSignal | undefined): unknown {
  return given && untilAborted(given, signal);
}

/** Follows the text and reasoning of a turn, for a live display. */
export class LiveWords {
  private readonly listeners: Record<Kind, WordListeners["onText"]>;
  private readonly heard = { reasoning: "", text: "" };
  private waiting: [Kind, string][] = [];

  constructor(
    { onText, onReasoning }: WordListeners,
    private readonly signal: AbortSignal | undefined,
  ) {
    this.listeners = { reasoning: onReasoning, text: onText };
  }

  get hasNews(): boolean {
    return this.waiting.length > 0;
  }

  add(words: Words): void {
    for (const kind of KINDS) {
      const delta = words[kind];
      if (!this.listeners[kind] || typeof delta !== "string" || delta === "") continue;
      this.heard[kind] = grown(this.heard[kind], delta);
      this.waiting.push([kind, delta]);
    }
  }

  async tell(): Promise<void> {
    const { waiting } = this;
    this.waiting = [];
    for (const [kind, delta] of waiting) await listened(this.listeners[kind]?.(delta), this.signal);
  }

  /** Tells what came in no delta: all of a whole response, or what a stream gave only at its end. */
  finish(turn: { [One in Kind]?: string | undefined }): Promise<void> {
    for (const kind of KINDS) {
      const [whole = "", heard] = [turn[kind], this.heard[kind]];
      if (whole.startsWith(heard)) this.add({ [kind]: whole.slice(heard.length) });
    }
    return this.tell();
  }
}
