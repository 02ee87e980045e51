// A schema may come from anyone's server. Within these limits, compiling, checking and advertising it take time and
// memory in proportion to its size, and none overflows the stack.
import { IN_PLACE, type SchemaNode, subschemas } from "./node.js";

/** Levels of subschemas. A `$ref` is one, so a chain of definitions counts. */
export const MOST_LEVELS = 400;
/** The deepest nesting of subschemas that apply to one value. */
const MOST_LEVELS_IN_PLACE = 64;
/** Subschemas that are merged for one value, by `allOf` and `$ref`. */
const MOST_MERGED = 256;
/** Subschemas that apply to one value more than once, since several references lead to them. */
const MOST_REPEATED = 2000;
const MOST_EXPANDED = 2_000_000;

interface Expansion {
  size: number;
  merged: number;
  levels: number;
}

/** The limit that a schema's nodes pass once their references are written out, if they pass one. */
export function limitPassed(nodes: readonly SchemaNode[]): string | undefined {
  const known = new Map<SchemaNode, Expansion>();
  const sum = (all: SchemaNode[], key: keyof Expansion): number =>
    all.reduce((total, one) => total + expand(one)[key], 1);
  function expand(node: SchemaNode): Expansion {
    let found = known.get(node);
    if (!found) {
      // A loop that never steps into a member of the value would never end.
      known.set(node, { size: Infinity, merged: 0, levels: 0 });
      const inner = subschemas(node, IN_PLACE);
      const levels = inner.reduce((most, one) => Math.max(most, expand(one).levels), 0) + 1;
      found = {
        size: sum(inner, "size"),
        merged: sum(subschemas(node, ["$ref", "allOf"]), "merged"),
        levels,
      };
      known.set(node, found);
    }
    return found;
  }

  // Inner nodes come later, and taking them first keeps the recursion shallow.
  const all = nodes.toReversed().map(expand);
  if (all.some(({ size }) => size === Infinity))
    return "has a $ref that leads back to itself and describes nothing";
  if (all.some(({ levels }) => levels > MOST_LEVELS_IN_PLACE))
    return `nests more than ${MOST_LEVELS_IN_PLACE} references or unions for one value`;
  if (all.some(({ merged }) => merged > MOST_MERGED))
    return `merges more than ${MOST_MERGED} subschemas for one value`;
  const isTooLarge =
    all.some(({ size }) => size > nodes.length + MOST_REPEATED) || sum([...nodes], "size") > MOST_EXPANDED;
  return isTooLarge ? "is too large once its references are written out" : undefined;
}
