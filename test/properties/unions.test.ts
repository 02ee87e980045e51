import fc from "fast-check";
import { createGate } from "toolgate";
import { expect } from "vitest";
import { array, integer, object, string } from "../support/checks.js";
import { presets } from "./gates.js";
import { property } from "./property.js";

// Few keys, near to each other, so that branches overlap and keys get moved between them.
const keyed = (members) =>
  fc.dictionary(fc.constantFrom("id", "ID", "dry_run", "dryRun"), members, {
    minKeys: 1,
    maxKeys: 2,
    noNullPrototype: true,
  });
const unionOf = (branches) => fc.array(branches, { minLength: 2, maxLength: 3 }).map((anyOf) => ({ anyOf }));

const { branch, args } = fc.letrec((tie) => ({
  branch: fc
    .tuple(keyed(tie("schema")), fc.nat(3))
    .map(([properties, pick]) =>
      object(properties, { required: Object.keys(properties).slice(0, pick === 0 ? 1 : 0) }),
    ),
  schema: fc.oneof(
    { maxDepth: 2 },
    fc.constantFrom(string, integer, { ...integer, minimum: 5 }, { enum: ["on"] }, array(string)),
    unionOf(fc.oneof(tie("branch"), tie("branch"), tie("schema"))),
    tie("branch").map((items) => array(items)),
  ),
  args: keyed(
    fc.oneof(
      { maxDepth: 2 },
      fc.constantFrom("on", "ON", "1", 1, 7, null, ["on"]),
      tie("args"),
      tie("args").map((inner) => JSON.stringify(inner)),
    ),
  ),
}));

const OTHER_SPELLING = { id: "ID", ID: "id", dry_run: "dryRun", dryRun: "dry_run" };

/** Whether one branch at each place accepts the value, and declares each of its keys that says something. */
function fitsWhole(schema, value, isTop = false) {
  if (schema.anyOf) return schema.anyOf.some((one) => fitsWhole(one, value, isTop));
  if (schema.enum) return schema.enum.includes(value);
  if (schema.type === "string") return typeof value === "string";
  if (schema.type === "integer") return Number.isInteger(value) && value >= (schema.minimum ?? 0);
  if (schema.type === "array")
    return Array.isArray(value) && value.every((item) => fitsWhole(schema.items, item));
  if (value?.constructor !== Object || !schema.required.every((key) => key in value)) return false;
  // A null says nothing, unless it is all that a nested object holds, or stands in for a declared key.
  const keys = Object.keys(value);
  if (!isTop && keys.length > 0 && !keys.some((key) => key in schema.properties)) return false;
  const standsIn = (key) => OTHER_SPELLING[key] in schema.properties && !(OTHER_SPELLING[key] in value);
  return Object.entries(value).every(([key, member]) =>
    schema.properties[key] ? fitsWhole(schema.properties[key], member) : member === null && !standsIn(key),
  );
}

property(
  "in overlapping unions, what fits one branch whole runs, and nothing else does",
  [unionOf(branch), fc.array(args, { minLength: 10, maxLength: 10 })],
  async (schema, values) => {
    let wasRepaired = false;
    for (const options of [presets.strict, presets.extended]) {
      const gate = createGate({ tool: schema }, { ...options, screens: [] });
      for (const value of values) {
        const verdict = await gate.check({ name: "tool", arguments: value });
        if (verdict.action === "run") expect(fitsWhole(schema, verdict.args, true)).toBe(true);
        else expect(fitsWhole(schema, value, true)).toBe(false);
        wasRepaired ||= verdict.action === "run" && verdict.repairs.length > 0;
      }
    }
    return wasRepaired;
  },
  { runs: 500, telling: 0.54 },
);
