import * as kit from "../../kit.js";

/** The sum of two requests' counts, at any depth. */
export function addedUsage(earlier: kit.Fields, later: kit.Fields): kit.Fields {
  const sum = (key: string, count: unknown): unknown =>
    typeof count === "object" && count
      ? addedUsage(kit.fieldsOf(earlier[key]), kit.fieldsOf(count))
      : (kit.tokenCount(count, earlier[key]) ?? count);
  return Object.fromEntries(
    Object.entries({ ...earlier, ...later }).map(([key, count]) => [
      key,
      key === "raw" || !(key in later) ? count : sum(key, count),
    ]),
  );
}
