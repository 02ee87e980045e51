import * as kit from "../../kit.js";

/** A stream's token counts so far. A later event may leave out those that it does not change, or give them as null. */
export function withCounts(earlier: unknown, later: unknown): kit.Fields {
  const given = Object.entries(kit.fieldsOf(later)).filter(
    ([, count]) => count !== null && count !== undefined,
  );
  return { ...kit.fieldsOf(earlier), ...Object.fromEntries(given) };
}
