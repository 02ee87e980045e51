import type { ToolCall } from "../../base/types.js";
import { textOf } from "../../gate/early-stop.js";
import { nonEmpty } from "../fields.js";
import { ArgumentPieces } from "./argument-pieces.js";
import type { StreamReport } from "./stream.js";
import { toCall } from "./turn.js";

/** One delta of a call, as Chat Completions and LangChain send them. Any field may be missing. */
interface Delta {
  index?: unknown;
  id?: unknown;
  name?: unknown;
  arguments?: unknown;
  /** The call's input is free text, not JSON. */
  isText?: boolean;
}

/** One call as its deltas arrive. */
interface PartialCall {
  id: string | undefined;
  name: string;
  readonly pieces: ArgumentPieces;
  isText: boolean;
  /** Only a name that came again, with no id, suggests that this is a further call. */
  readonly isTentative: boolean;
  /** Its place in the turn, once it is known to be a call. */
  position: number | undefined;
  readonly extra: Record<string, unknown>;
}

/**
 * Sorts deltas into calls. OpenAI keys them by `index`. Compatible servers leave it out, share it between calls,
 * and repeat or renew ids and names. In doubt, deltas are joined: two calls run together are refused, whereas one
 * call taken for two could run twice.
 */
export class CallDeltas {
  private readonly calls: PartialCall[] = [];
  private readonly byIndex = new Map<unknown, PartialCall>();
  private readonly byId = new Map<string, PartialCall>();
  private latest: PartialCall | undefined;

  constructor(private readonly report?: Pick<StreamReport, "call">) {}

  /** Takes a delta. Gives an object of its call's own, in which to keep the delta's other fields. */
  add(delta: Delta): Record<string, unknown> {
    const [id, name] = [nonEmpty(delta.id), nonEmpty(delta.name)];
    const piece = delta.arguments === "" ? undefined : (delta.arguments ?? undefined);
    const call = this.callFor(delta.index, id, name, piece);
    this.latest = call;
    if (typeof delta.index === "number") this.byIndex.set(delta.index, call);
    call.id ??= id;
    if (id) this.byId.set(id, call);
    const isRenamed = name !== undefined && name !== call.name;
    if (isRenamed) call.name += name;
    call.isText ||= delta.isText === true;
    const text = piece === undefined ? undefined : call.pieces.add(piece, !call.isText);
    if (text !== undefined || (isRenamed && !call.isTentative)) {
      call.position ??= this.calls.push(call) - 1;
      this.report?.call(call.position, toCall(call.id, call.name, undefined), text, call.pieces.isEmpty);
    }
    return call.extra;
  }

  /** Whether the call that grew last ends where its object closes. */
  get isLatestClosed(): boolean {
    return this.latest?.pieces.isClosed ?? false;
  }

  /** The calls so far, in the order in which they started. */
  finish(): { call: ToolCall; isText: boolean; extra: Record<string, unknown> }[] {
    return this.calls.map(({ id, name, pieces, isText, extra }) => ({
      call: toCall(id, name, pieces.value),
      isText,
      extra,
    }));
  }

  private callFor(
    index: unknown,
    id: string | undefined,
    name: string | undefined,
    piece: unknown,
  ): PartialCall {
    const current = typeof index === "number" ? this.byIndex.get(index) : this.latest;
    const known = id === undefined ? undefined : this.byId.get(id);
    if (!current) return known && !name ? known : newCall();
    if (known && known !== current && current.id !== id) {
      // Parallel calls take turns under one index.
      return !name || (name === known.name && !known.pieces.isClosed) ? known : newCall();
    }
    // An id that changes in the middle of the arguments is only renewed.
    if (id && current.id && id !== current.id && !known)
      return name || piece === undefined ? newCall() : current;
    if (!name || !current.name) return current;
    if (name !== current.name) return current.pieces.isEmpty ? current : newCall();
    return !id && !current.id && startsAnother(current.pieces, piece) ? newCall(true) : current;
  }
}

function newCall(isTentative = false): PartialCall {
  return {
    id: undefined,
    name: "",
    pieces: new ArgumentPieces(),
    isText: false,
    isTentative,
    position: undefined,
    extra: {},
  };
}

/** With no id to go by, a name that comes again after whole arguments starts a call, unless they come again too. */
function startsAnother(current: ArgumentPieces, piece: unknown): boolean {
  if (!current.isClosed) return false;
  const text = textOf(piece ?? "");
  if (!/^\s*(?:\{|$)/.test(text)) return false;
  const before = textOf(current.value);
  return before !== "{}" && before !== text;
}
