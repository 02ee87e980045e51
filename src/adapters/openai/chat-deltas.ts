import type { JsonObject } from "../../json.js";
import { fields, word } from "../common/wire.js";
import { isCustom } from "./chat-calls.js";
import { mergeDelta } from "./merge-delta.js";

/** One call as its deltas arrive. */
class PartialCall {
  id: string | undefined;
  name = "";
  isCustom = false;
  /** Only a name that came again, with no id, suggests that this is a further call. */
  isTentative = false;
  readonly extras: JsonObject = {};
  /** Argument text, or objects from servers that send those. */
  readonly pieces: unknown[] = [];
  private readonly scan = { pieces: 0, depth: 0, isInString: false, isEscaped: false, isClosed: false };

  get arguments(): unknown {
    return this.pieces.length === 1 ? this.pieces[0] : this.pieces.map(asText).join("");
  }

  /** Whether the text so far ends where its object closes. Each piece is scanned once at most. */
  get isClosed(): boolean {
    const { scan, pieces } = this;
    for (; scan.pieces < pieces.length; scan.pieces++) {
      for (const character of asText(pieces[scan.pieces])) {
        if (scan.isEscaped) scan.isEscaped = false;
        else if (character === '"') scan.isInString = !scan.isInString;
        else if (scan.isInString) scan.isEscaped = character === "\\";
        else if (character === "{") scan.depth++;
        else if (character === "}") scan.depth--;
        if (character > " ") scan.isClosed = character === "}" && scan.depth === 0 && !scan.isInString;
      }
    }
    return scan.isClosed;
  }
}

interface Delta {
  index: unknown;
  id: string | undefined;
  name: string | undefined;
  piece: unknown;
}

/**
 * Sorts the deltas of `tool_calls` into calls. OpenAI keys them by `index`. Compatible servers leave it out,
 * share it between calls, and repeat or renew ids and names. In doubt, deltas are joined: two calls run
 * together are refused, whereas one call taken for two could run twice.
 */
export class CallDeltas {
  private readonly calls: PartialCall[] = [];
  private readonly byIndex = new Map<unknown, PartialCall>();
  private readonly byId = new Map<string, PartialCall>();
  private latest: PartialCall | undefined;

  /** Takes a delta, and says whether it added to a call. */
  add(raw: JsonObject): boolean {
    const { index, id, type, function: _, custom: __, ...extras } = raw;
    const body = fields(isCustom(raw) ? raw.custom : raw.function);
    const sent = (isCustom(raw) ? body.input : body.arguments) ?? "";
    const delta: Delta = {
      index,
      id: word(id),
      name: word(body.name),
      piece: sent === "" ? undefined : sent,
    };
    const count = this.calls.length;
    const call = this.callFor(delta);
    this.latest = call;
    if (typeof index === "number") this.byIndex.set(index, call);
    call.id ??= delta.id;
    if (delta.id) this.byId.set(delta.id, call);
    if (delta.name && delta.name !== call.name) call.name += delta.name;
    if (delta.piece !== undefined) call.pieces.push(delta.piece);
    call.isCustom ||= type === "custom" || isCustom(raw);
    mergeDelta(call.extras, extras);
    return (
      delta.piece !== undefined || (this.calls.length > count && !call.isTentative && Boolean(delta.name))
    );
  }

  /** The entries of the message's `tool_calls`. */
  finish(): JsonObject[] {
    return this.calls
      .filter(({ pieces, name, isTentative }) => pieces.length > 0 || (name !== "" && !isTentative))
      .map((call) => ({
        ...(call.id && { id: call.id }),
        ...(call.isCustom
          ? { type: "custom", custom: { name: call.name, input: call.arguments } }
          : { type: "function", function: { name: call.name, arguments: call.arguments } }),
        ...call.extras,
      }));
  }

  private callFor(delta: Delta): PartialCall {
    const { index, id, name, piece } = delta;
    const current = typeof index === "number" ? this.byIndex.get(index) : this.latest;
    const known = id === undefined ? undefined : this.byId.get(id);
    if (!current) return known && !name ? known : this.start();
    if (known && known !== current && current.id !== id) {
      // Parallel calls take turns under one index.
      return !name || (name === known.name && !known.isClosed) ? known : this.start();
    }
    // An id that changes in the middle of the arguments is only renewed.
    if (id && current.id && id !== current.id && !known)
      return name || piece === undefined ? this.start() : current;
    if (!name || !current.name) return current;
    if (name !== current.name) return current.pieces.length > 0 ? this.start() : current;
    return !id && !current.id && startsAnother(current, piece) ? this.start(true) : current;
  }

  private start(isTentative = false): PartialCall {
    const call = new PartialCall();
    call.isTentative = isTentative;
    this.calls.push(call);
    return call;
  }
}

/** With no id to go by, a name that comes again after whole arguments starts a call, unless they come again too. */
function startsAnother(current: PartialCall, piece: unknown): boolean {
  if (!current.isClosed) return false;
  const text = asText(piece ?? "");
  if (!/^\s*(?:\{|$)/.test(text)) return false;
  const before = asText(current.arguments);
  return before !== "{}" && before !== text;
}

function asText(piece: unknown): string {
  return typeof piece === "string" ? piece : JSON.stringify(piece);
}
