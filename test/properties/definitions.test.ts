import { Ajv2020 } from "ajv/dist/2020.js";
import fc from "fast-check";
import { toStrictJsonSchema } from "openai/lib/transform";
import { createGate } from "toolgate";
import { expect } from "vitest";
import { definitionsOf } from "../providers/wires/definitions.js";
import { wires } from "../providers/wires/index.js";
import { asDraft7, fitting } from "./generators/schemas.js";
import { property } from "./property.js";

const options = {
  strict: false,
  logger: false,
  ownProperties: true,
  validateSchema: false,
  meta: false,
  code: { optimize: false },
};
const accepts = (schema, value) => new Ajv2020(options).validate(schema, value);
const spelling = fc.constantFrom(structuredClone, asDraft7);
const wireNamed = (...names) =>
  fc.constantFrom(...names).map((name) => wires.find((wire) => wire.name === name));

property(
  "whatever the original schema accepts, the advertised one accepts",
  [wireNamed(...wires.map(({ name }) => name)), fitting, spelling],
  (wire, { schema, value }, spell) => {
    const [advertised] = definitionsOf(wire, createGate({ tool: spell(schema) }));
    expect(accepts(advertised.schema, value), JSON.stringify(advertised.schema)).toBe(true);
  },
  { runs: 600 },
);

/** Each way to write a value in a strict schema, with null for the required keys that it leaves out. */
function* withNulls(schema, value, root) {
  if (schema.$ref) yield* withNulls(root.$defs[schema.$ref.split("/").at(-1)], value, root);
  else if (schema.anyOf) {
    // A branch's nulls are for that branch alone. In another, null may be a value.
    for (const branch of schema.anyOf)
      yield* [...withNulls(branch, value, root)].filter((form) =>
        accepts({ ...branch, $defs: root.$defs }, form),
      );
  } else if (Array.isArray(value) && schema.items)
    yield value.map((item) => strictForm(schema.items, item, root));
  else if (schema.properties && typeof value === "object" && value && !Array.isArray(value)) {
    const members = Object.entries(value).map(([key, member]) => [
      key,
      Object.hasOwn(schema.properties, key) ? strictForm(schema.properties[key], member, root) : member,
    ]);
    yield Object.fromEntries([...schema.required.map((key) => [key, null]), ...members]);
  } else yield value;
}

function strictForm(schema, value, root) {
  const [form = value] = withNulls(schema, value, root);
  return form;
}

property(
  "in strict form too, with nulls for absent keys, and the handler's arguments are the same",
  [wireNamed("chat", "responses", "messages", "converse"), fitting],
  (wire, { schema, value }) => {
    const gate = createGate({ tool: schema }, { strict: true, screens: [] });
    const [advertised] = definitionsOf(wire, gate);
    if (!advertised.strict) return false;
    const sent = strictForm(advertised.schema, value, advertised.schema);
    expect(accepts(advertised.schema, sent), JSON.stringify([advertised.schema, sent])).toBe(true);
    expect(gate.checkSync({ name: "tool", arguments: sent }).args).toEqual(value);
    if (["chat", "responses"].includes(wire.name))
      expect(() => toStrictJsonSchema(advertised.schema)).not.toThrow();
    return true;
  },
  { runs: 1500, telling: 0.05 },
);
