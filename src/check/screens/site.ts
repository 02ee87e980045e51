import type { JsonObject } from "../../json/value.js";
import type { Shape } from "../../schema/shape.js";
import type { Path } from "../../types.js";

/** Where a string stands. A built-in screen may need this to tell damage from content. */
export interface Site {
  /** The call's arguments after coercion, or its free text. */
  readonly root: JsonObject | string;
  /** The arguments as they came. */
  readonly sent: unknown;
  readonly shape: Shape | undefined;
  readonly path: Path;
  /** Whether `sent` has each control character only raw, so that it is searched once and not for each string. */
  readonly cameRaw: Map<string, boolean>;
}

/** What a built-in screen saw. A model cannot see what a server did to its value, so it is told. */
export interface Sign {
  /** The tag or character, and nothing else of the value. */
  readonly found?: string;
  /** Another of the tool's keys, whose value is inside this one. */
  readonly swallowed?: string;
}
