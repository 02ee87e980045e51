import type { ToolCall } from "../../base/types.js";
import { type TurnWatch, textOf } from "../../gate/early-stop.js";
import { grown } from "../../json/growing-text.js";
import { type Change, createPreview, type Preview } from "../../json/preview.js";

/** What `onPreview` gets when a call starts, and each time that its arguments grow. */
export interface PreviewEvent {
  /** The call's place in the turn. */
  index: number;
  id: string | undefined;
  name: string;
  changes: readonly Change[];
  /** The arguments so far. It copies the open arrays and objects, so call it only to redraw. */
  snapshot: () => unknown;
}

interface LiveCall {
  preview: Preview | undefined;
  snapshot: () => unknown;
  /** Text that came before the call's name, which the watch needs first. */
  unwatched: string;
}

/** Follows the calls of a stream, for previews and for the gate's watch. */
export class LiveCalls {
  isLost = false;
  private readonly calls = new Map<number, LiveCall>();
  private previews: PreviewEvent[] = [];

  constructor(
    private readonly wantsPreviews: boolean,
    private readonly watch: TurnWatch | undefined,
  ) {}

  add(index: number, call: ToolCall, delta: unknown, mayBeRenamed = false): void {
    const text = delta === undefined ? "" : textOf(delta);
    const isNew = !this.calls.has(index);
    const live = this.calls.get(index) ?? this.start(index);
    const changes = live.preview?.push(text);
    if (changes && (isNew || changes.length > 0))
      this.previews.push({ index, id: call.id, name: call.name, changes, snapshot: live.snapshot });
    if (!this.watch || this.isLost) return;
    const isNamed = call.name !== "" && !mayBeRenamed;
    const unwatched = grown(live.unwatched, text);
    live.unwatched = isNamed ? "" : unwatched;
    this.isLost = this.watch.isLostAfter(index, isNamed ? call : { name: "" }, unwatched);
  }

  takePreviews(): PreviewEvent[] {
    const { previews } = this;
    this.previews = [];
    return previews;
  }

  private start(index: number): LiveCall {
    const preview = this.wantsPreviews ? createPreview() : undefined;
    const live = { preview, snapshot: () => preview?.snapshot(), unwatched: "" };
    this.calls.set(index, live);
    return live;
  }
}
