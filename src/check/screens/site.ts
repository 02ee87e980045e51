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
  /** Whether `sent` matches each pattern, so that it is searched once and not for each string. */
  readonly cameRaw: Map<RegExp, boolean>;
}
