// A fork starts with a copy of its parent's turns, and a sub-agent's turns may be in its parent's file too.
import { createHash } from "node:crypto";
import { getHeapStatistics } from "node:v8";
import * as kit from "../../kit.js";
import type { LoggedTurn } from "./log.js";

/** Each takes some tens of bytes, and no Map holds many more than the second. */
const MOST_REMEMBERED = Math.min(getHeapStatistics().heap_size_limit / 400, 2 ** 23);

/** A number that stands for a value. */
export function fingerprint(value: unknown): number {
  return createHash("sha256").update(kit.resultText(value)).digest().readUIntBE(0, 6);
}

/** Remembers which file each turn and call was first seen in. */
export class Copies {
  private readonly firstFiles = new Map<number, string>();
  private readonly sharingFiles = new Set<string>();

  constructor(private readonly onFull: () => void) {}

  /** The turn without the calls that another file had, or nothing if that leaves nothing new. */
  ownPart(file: string, logged: LoggedTurn): LoggedTurn | undefined {
    const { turn, places, origin } = logged;
    if (!origin) return logged;
    if (origin.isShared) this.sharingFiles.add(file);
    const isOwn = turn.calls.map((call) => this.isFirst(file, [origin.id, call]));
    const isNewReply = this.isFirst(file, [origin.id, turn.text]);
    if (turn.calls.length === 0) return isNewReply ? logged : undefined;
    const calls = turn.calls.filter((_, at) => isOwn[at]);
    if (calls.length === 0) return undefined;
    return { ...logged, turn: { ...turn, calls }, places: places.filter((_, at) => isOwn[at]) };
  }

  private isFirst(file: string, said: unknown): boolean {
    const key = fingerprint(said);
    const first = this.firstFiles.get(key);
    // Some servers count ids from the start, so two sessions that share nothing may still have the same call.
    if (first !== undefined)
      return first === file || !(this.sharingFiles.has(file) || this.sharingFiles.has(first));
    if (this.firstFiles.size < MOST_REMEMBERED) this.firstFiles.set(key, file);
    else if (this.sharingFiles.size > 0) this.onFull();
    return true;
  }
}
