import fc from "fast-check";
import { createGate } from "toolgate";
import { messages } from "toolgate/anthropic";
import { gemini } from "toolgate/gemini";
import { chat } from "toolgate/openai";
import { expect } from "vitest";
import { chained, doubling, merged } from "../support/costly-schemas.js";
import { property } from "./property.js";

const upTo = (max) => fc.integer({ min: 1, max });
const schemaAndCall = fc.oneof(
  fc.tuple(fc.constantFrom("allOf", "anyOf"), upTo(24)).map((how) => [doubling(...how), { v: "a" }]),
  upTo(500).map((levels) => [chained(levels, true), { v: {} }]),
  upTo(150).map((levels) => [chained(levels, false), { v: "a" }]),
  upTo(600).map((count) => [merged(count), { k0: "a" }]),
);

property(
  "a costly schema is either a TypeError at set-up, or can be advertised and runs a good call",
  [schemaAndCall, fc.boolean()],
  ([schema, input], strict) => {
    const errors = [];
    const gate = createGate({ tool: schema }, { strict, onInvalidTool: (_, error) => errors.push(error) });
    if (errors.length > 0) {
      expect(errors[0].cause).toBeInstanceOf(TypeError);
      return false;
    }
    for (const adapter of [chat, messages, gemini])
      expect(JSON.stringify(adapter.tools(gate)).length).toBeLessThan(1e6);
    expect(gate.checkSync({ name: "tool", arguments: input }).args).toEqual(input);
    return true;
  },
  { runs: 60, telling: 0.25 },
);
