import Ajv7 from "ajv";
import Ajv2020 from "ajv/dist/2020.js";
import fc from "fast-check";
import { createGate } from "toolgate";
import { describe, expect } from "vitest";
import { presets } from "./gates.js";
import { asDraft7, fitting, nearlyFitting, rewritten } from "./generators/schemas.js";
import { property } from "./property.js";

// Without `ownProperties`, ajv takes an inherited `toString` for a given one.
const options = { strict: false, logger: false, ownProperties: true, validateSchema: false, meta: false };
const ajvAccepts = (Ajv, schema, value) =>
  new Ajv({ ...options, code: { optimize: false } }).validate(schema, value);

const upperCase = (schema) =>
  rewritten(schema, (node) =>
    typeof node.type === "string" ? { ...node, type: node.type.toUpperCase() } : node,
  );

describe("without repairs, the verdict is ajv's", () => {
  for (const [name, Ajv, forAjv, forGate] of [
    ["draft 2020-12", Ajv2020, structuredClone, structuredClone],
    ["draft 7", Ajv7, asDraft7, asDraft7],
    ["upper-case types", Ajv2020, structuredClone, upperCase],
  ]) {
    property(
      name,
      [fc.oneof(fitting, { weight: 3, arbitrary: nearlyFitting })],
      async ({ schema, value }) => {
        const gate = createGate(
          { tool: forGate(schema) },
          { repairs: [], screens: [], unknownKeys: "schema" },
        );
        const verdict = await gate.check({ name: "tool", arguments: JSON.stringify(value) });
        const isValid = ajvAccepts(Ajv, forAjv(schema), value);
        expect(verdict.action).toBe(isValid ? "run" : "refuse");
        if (!isValid) expect(verdict.issues.length).toBeGreaterThan(0);
        return !isValid;
      },
      { telling: 0.31 },
    );
  }
});

property(
  "with repairs, ajv accepts whatever runs, and what ajv accepts is not coerced",
  [nearlyFitting],
  async ({ schema, value }) => {
    const gate = createGate({ tool: schema }, presets.extended);
    const verdict = await gate.check({ name: "tool", arguments: value });
    if (verdict.action !== "run") return false;
    expect(ajvAccepts(Ajv2020, schema, verdict.args)).toBe(true);
    // A schema lets an undeclared key through, which the gate must place or refuse.
    const placesKeys = verdict.repairs.some(({ kind }) => kind === "key-case" || kind === "wrapper");
    if (!placesKeys && ajvAccepts(Ajv2020, schema, value)) expect(verdict.repairs).toEqual([]);
    return verdict.repairs.length > 0;
  },
  { runs: 1000, telling: 0.065 },
);
