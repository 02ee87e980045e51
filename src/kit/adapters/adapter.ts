import type { Result, Round } from "../../base/types.js";
import type { Mended, MendOptions } from "../history/form.js";
import type { ReplyOptions } from "./answers.js";
import type { HasTools } from "./definitions.js";
import type { RenameOptions } from "./naming.js";
import type { Events, StreamOptions } from "./stream.js";
import type { ProviderTurn, ReadOptions } from "./turn.js";

/** Translates between one API and the gate. It reports facts, and decides nothing. */
export interface Adapter<
  Response = never,
  Event = never,
  Message = unknown,
  Reply = unknown,
  Definition = unknown,
> {
  /** The tool definitions for a request. */
  tools(gate: HasTools, options?: RenameOptions): Definition[];
  read(response: Response, options?: ReadOptions): ProviderTurn<Message, unknown>;
  readStream(events: Events<Event>, options?: StreamOptions<Event>): Promise<ProviderTurn<Message, unknown>>;
  /** The messages to append: the model's turn, patched where needed, and one result for each call. */
  reply(
    turn: ProviderTurn<Message, unknown>,
    round: Round,
    results: readonly Result[],
    options?: ReplyOptions,
  ): Reply[];
  /** The agent's loop, made with `stepsOf`. Each adapter types it by its own API. */
  steps?(...args: never[]): AsyncIterable<unknown>;
  /** Makes a history valid again after a crash, a cancel or trimming. A sound one comes back as it is. */
  mend?<Stored>(messages: readonly Stored[], options?: MendOptions): Mended<Stored>;
}
