import fc from "fast-check";
import { array, object } from "../../support/checks.js";
import { chooser } from "./values.js";

// Each generator gives a `schema` in draft 2020-12 and `sample(choose)`, which makes a value that fits it.

// Most of these are what some coercion would act on, if their schema did not already accept them.
const STRINGS = ["a", "A", "", "12", "1.0", "true", "null", '["a"]', '{"a":1}', "[1", "a,b", "😀", "None"];
const KEYS = ["a", "b", "A", "dry_run", "dryRun", "input", "constructor", "toString"];

const leaf = (schema, ...values) => ({ schema, sample: (choose) => choose(...values) });
const scalars = fc.constantFrom(
  leaf({ type: "string" }, ...STRINGS),
  leaf({ type: "string", minLength: 2 }, "12", "true", '["a"]'),
  leaf({ type: "string", maxLength: 1 }, "", "a", "😀"),
  leaf({ type: "string", pattern: "^[a-z]+$" }, "a", "true"),
  leaf({ type: "string", format: "made-up", "x-hint": { type: 3 } }, ...STRINGS),
  leaf({ type: "integer" }, 0, 12, -1),
  leaf({ type: "integer", minimum: 1, exclusiveMaximum: 12 }, 1, 11),
  leaf({ type: "number" }, 1.5, 12, 1e-7),
  leaf({ type: "number", multipleOf: 2 }, 0, 12),
  leaf({ type: "boolean" }, true, false),
  leaf({ type: "null" }, null),
  leaf({ type: ["string", "integer"] }, "12", 12),
  leaf({ type: "string", nullable: true }, "null", null),
  leaf({ enum: ["a", "A", 12, null] }, "a", "A", 12, null),
  leaf({ type: "string", enum: ["a", "true"] }, "a", "true"),
  leaf({ enum: ["all", "none", "1.5"] }, "all", "none", "1.5"),
  leaf({ const: "a" }, "a"),
  leaf({ not: { type: "string" } }, 1, [], { a: 1 }),
  leaf({ minimum: 1 }, 1, "a", []),
  leaf({}, ...STRINGS, 1, ["a"], { b: null }),
  {
    schema: { $ref: "#/$defs/tree" },
    sample: (choose) => choose("a", { b: [] }, { b: ["12", { b: ["[1"] }] }),
  },
);
const $defs = {
  tree: { anyOf: [{ type: "string" }, object({ b: array({ $ref: "#/$defs/tree" }) }, { required: ["b"] })] },
};

function objectOf(members, others) {
  const required = members.filter(([, , isRequired]) => isRequired).map(([key]) => key);
  const properties = Object.fromEntries(members.map(([key, { schema }]) => [key, schema]));
  const sample = (choose) =>
    Object.fromEntries(
      members
        .filter(([, , isRequired]) => isRequired || choose(true, false))
        .map(([key, one]) => [key, one.sample(choose)]),
    );
  return { schema: object(properties, { required, ...others }), sample };
}

const either = (options) => (choose) => choose(...options).sample(choose);
const schemasOf = (options) => options.map(({ schema }) => schema);

const { tool } = fc.letrec((tie) => {
  const members = fc.uniqueArray(fc.tuple(fc.constantFrom(...KEYS), tie("any"), fc.boolean()), {
    minLength: 1,
    maxLength: 3,
    selector: ([key]) => key,
  });
  const others = fc.constantFrom(
    {},
    {},
    { additionalProperties: false },
    { additionalProperties: { type: "integer" } },
    { patternProperties: { "^x": { type: "string" } } },
  );
  const objects = fc.tuple(members, others).map((parts) => objectOf(...parts));
  const tagged = fc.array(members, { minLength: 2, maxLength: 3 }).map((branches) => {
    const options = branches.map((own, kind) =>
      objectOf([...own, ["kind", leaf({ const: kind }, kind), true]]),
    );
    return { schema: { oneOf: schemasOf(options) }, sample: either(options) };
  });
  const merged = members.map((all) => {
    const halves = [all.slice(0, 1), all.slice(1)].map((half) => objectOf(half));
    return { schema: { allOf: schemasOf(halves) }, sample: objectOf(all).sample };
  });
  const conditional = members.map((all) => {
    const { schema, sample } = objectOf(all.map(([key, one]) => [key, one, false]));
    const [key, one] = all[0];
    // biome-ignore lint/suspicious/noThenProperty: a keyword of JSON Schema
    const condition = { if: { minProperties: 1 }, then: { required: [key] } };
    return {
      schema: { ...schema, ...condition },
      sample: (choose) => ({ ...sample(choose), [key]: one.sample(choose) }),
    };
  });
  return {
    tool: fc.oneof({ weight: 4, arbitrary: objects }, tagged, merged, conditional),
    any: fc.oneof(
      { maxDepth: 2 },
      { weight: 5, arbitrary: scalars },
      {
        weight: 2,
        arbitrary: fc.tuple(tie("any"), fc.constantFrom({}, { maxItems: 2 })).map(([item, more]) => ({
          schema: array(item.schema, more),
          sample: (choose) => Array.from({ length: choose(1, 0, 2) }, () => item.sample(choose)),
        })),
      },
      fc.array(tie("any"), { minLength: 1, maxLength: 2 }).map((items) => ({
        schema: array(false, { prefixItems: schemasOf(items) }),
        sample: (choose) => items.map((item) => item.sample(choose)),
      })),
      {
        weight: 2,
        arbitrary: fc
          .array(tie("any"), { minLength: 2, maxLength: 3 })
          .map((options) => ({ schema: { anyOf: schemasOf(options) }, sample: either(options) })),
      },
      { weight: 2, arbitrary: tie("tool") },
    ),
  };
});

/** A tool's schema, and arguments that fit it. */
export const fitting = fc
  .tuple(tool, chooser)
  .map(([{ schema, sample }, choices]) => ({ schema: { ...schema, $defs }, value: sample(choices()) }));

/** The mistakes that models make with types and keys, and some that none would. */
function garble(value, choose) {
  let inner = value;
  if (Array.isArray(value)) inner = value.map((item) => garble(item, choose));
  else if (typeof value === "object" && value !== null) inner = garbleMembers(value, choose);
  const mistakes = [
    JSON.stringify(inner),
    Array.isArray(inner) && inner.length > 0 ? inner[0] : [inner],
    typeof inner === "string" ? inner.toUpperCase() : null,
    choose(...STRINGS, 0, 1.5, 12, true, null, {}),
  ];
  return choose(inner, inner, inner, choose(...mistakes));
}

function garbleMembers(value, choose) {
  const entries = Object.entries(value).map(([key, member]) => [
    choose(key, key, key, key, key, choose(key.toUpperCase(), `${key} `, `-${key}`, "x1", ...KEYS)),
    garble(member, choose),
  ]);
  return Object.fromEntries(choose(entries, entries, entries, entries, entries.slice(1)));
}

/** A tool's schema, and arguments that come near it. */
export const nearlyFitting = fc.tuple(fitting, chooser).map(([{ schema, value }, choices]) => {
  const choose = choices();
  const garbled = garbleMembers(value, choose);
  return { schema, value: choose(garbled, garbled, garbled, garbled, garbled, { args: garbled }) };
});

/** The same schema with each node rewritten. */
export const rewritten = (schema, rewrite) =>
  JSON.parse(JSON.stringify(schema), (_, node) =>
    typeof node === "object" && node !== null && !Array.isArray(node) ? rewrite(node) : node,
  );

export const asDraft7 = (schema) =>
  rewritten(schema, ({ $defs: definitions, $ref, prefixItems, ...rest }) => ({
    ...rest,
    ...(definitions && { definitions }),
    ...($ref && { $ref: $ref.replace("$defs", "definitions") }),
    ...(prefixItems && { items: prefixItems, additionalItems: rest.items }),
  }));
