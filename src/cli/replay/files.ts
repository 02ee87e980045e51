// Finds the logs at some paths, and opens them.
import { createReadStream, type Dirent, readdirSync, realpathSync, statSync } from "node:fs";
import { join, sep } from "node:path";
import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";

/** A log's ending, also with more after it, as in `a.jsonl.1` or `a.jsonl.zst`. */
const LOG_NAME = /\.(?:jsonl?|ndjson|log)(?:[.-]|$)/i;

/** Is told of each path that may hold calls and was not read. */
export type OnSkip = (path: string, why: string) => void;

/** The files at a path. Links inside a folder are not followed, since they lead to paths that were not given. */
export function filesAt(path: string, onSkip: OnSkip, root: string = path): string[] {
  if (!statSync(path).isDirectory()) return [path];
  const filesOf = (entry: Dirent): string[] => {
    const inner = join(path, entry.name);
    const isLog = LOG_NAME.test(entry.name);
    try {
      if (entry.isDirectory() || (entry.isFile() && isLog)) return filesAt(inner, onSkip, root);
      if (entry.isSymbolicLink() && (isLog || leadsToOtherFolder(inner, root)))
        onSkip(inner, "it is a link. Give its path to read it");
    } catch (error) {
      onSkip(inner, reasonOf(error));
    }
    return [];
  };
  return readdirSync(path, { withFileTypes: true })
    .sort((left, right) => (left.name < right.name ? -1 : 1))
    .flatMap(filesOf);
}

/** Whether a link leads to a folder that the search of `root` does not come to anyway. */
function leadsToOtherFolder(link: string, root: string): boolean {
  if (!statSync(link, { throwIfNoEntry: false })?.isDirectory()) return false;
  const [target, searched] = [link, root].map((path) => join(realpathSync(path), sep)) as [string, string];
  return !target.startsWith(searched);
}

/** A file's text, in pieces. It throws if the file cannot be read. */
export async function* textOf(file: string): AsyncGenerator<string> {
  const bytes = createReadStream(file);
  // An error in either stream ends the loop below, so the callback has nothing to do.
  const stream = /\.gz$/i.test(file) ? pipeline(bytes, createGunzip(), () => {}) : bytes;
  let isFirst = true;
  for await (const piece of stream.setEncoding("utf8")) {
    if (isFirst && /[\0\ufffd]/.test(piece.slice(0, 8)))
      throw new Error("logs must be UTF-8 text. Unpack it, or save it as UTF-8");
    isFirst = false;
    yield piece;
  }
}

/** A system's error without the path, which the report already gives. */
export function reasonOf(error: unknown): string {
  return (error as Error).message
    .split(", ", (error as NodeJS.ErrnoException).syscall ? 1 : undefined)
    .join(", ");
}
