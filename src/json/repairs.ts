import type { Path, Repair, RepairKind } from "../base/types.js";

/** A smaller set than the default: it repairs the JSON text and arrays, and never a scalar, a key or a name. */
export const narrowRepairs: readonly RepairKind[] = /* @__PURE__ */ Object.freeze([
  "control-character",
  "invalid-escape",
  "backtick-string",
  "trailing-comma",
  "code-fence",
  "double-encoded",
  "stringified-json",
  "single-value",
  "alias",
]);

/** The default repairs: `narrowRepairs`, plus other dialects, scalar types and near spellings of keys and tool names. */
export const extendedRepairs: readonly RepairKind[] = /* @__PURE__ */ Object.freeze([
  ...narrowRepairs,
  "python-literal",
  "bare-key",
  "stream-artifact",
  "windows-path",
  "stringified-scalar",
  "number-to-string",
  "null-optional",
  "enum-case",
  "key-case",
  "wrapper",
  "empty-key",
  "one-item-list",
  "tool-name",
]);

const MAX_REPAIRS = 100;

/** Adds a repair to a bounded list that still names every kind. `path` is only called for an entry that is kept. */
export function logRepair(log: Repair[], kind: RepairKind, path: () => Path): void {
  if (log.length >= MAX_REPAIRS) {
    if (log.some((entry) => entry.kind === kind)) return;
    const isRepeat = (entry: Repair, index: number): boolean =>
      log.findIndex((first) => first.kind === entry.kind) < index;
    log.splice(log.findLastIndex(isRepeat), 1);
  }
  log.push({ kind, path: path() });
}
