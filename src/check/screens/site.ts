import type { Path } from "../../base/types.js";
import type { JsonObject } from "../../json/value.js";
import type { Shape } from "../../schema/shape.js";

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
  /** The tags or characters, and nothing else of the value. */
  readonly found?: string;
  /** The value has more kinds of damage than `found` has room for. */
  readonly hasMore?: boolean;
  /** Another of the tool's keys, whose value is inside this one. */
  readonly swallowed?: string;
}

/** A screen stops looking after this many different tags or characters in one value. */
export const MOST_NAMED = 8;

/** The sign that names each different tag or character that a screen saw, if it saw any. */
export function signOf(seen: ReadonlySet<string>): Sign | undefined {
  if (seen.size === 0) return undefined;
  return { found: [...seen].slice(0, MOST_NAMED).join(" and "), hasMore: seen.size > MOST_NAMED };
}

const PATH_WORDS = ["path", "filepath", "pathname", "file", "filename", "dir", "directory", "folder"];

/** `path`, `file_path` and `targetDir` do. `paths` and `profile` do not, and a `json_path` may well be a list. */
export function namesOnePath(key: string | number | undefined): boolean {
  if (typeof key !== "string") return false;
  const words = key.split(/[_-]|(?<=[a-z])(?=[A-Z])/).map((word) => word.toLowerCase());
  if (words.at(-1) === "name") words.pop();
  return PATH_WORDS.includes(words.at(-1) as string) && !words.includes("json");
}
