import fc from "fast-check";
import { createGate, defaultScreens } from "toolgate";
import { expect } from "vitest";
import { array, deepFreeze, object, string } from "../support/checks.js";
import { presets } from "./gates.js";
import { fitting, nearlyFitting } from "./generators/schemas.js";
import { leaves, text } from "./generators/values.js";
import { property } from "./property.js";

const check = (schema, input, options = presets.extended) =>
  createGate({ tool: deepFreeze(schema) }, options).check({ name: "tool", arguments: input });
const wasRepaired = (verdict) => verdict.action === "run" && verdict.repairs.length > 0;

property(
  "a value that fits its schema is not changed",
  [fitting],
  async ({ schema, value }) => {
    for (const input of [deepFreeze(value), JSON.stringify(value)]) {
      // A screen may ask whether a value was meant, such as "null" as text. It changes none.
      const { feedback, args, repairs } = await check(schema, input, { screens: [] });
      expect({ feedback, args: JSON.stringify(args), repairs }).toEqual({
        args: JSON.stringify(value),
        repairs: [],
      });
    }
  },
  { runs: 1000 },
);

property(
  "a run verdict's replay gives the same arguments, with no repairs and no undeclared key",
  [nearlyFitting],
  async ({ schema, value }) => {
    const verdict = await check(schema, deepFreeze(value));
    if (verdict.action !== "run") return false;
    for (const input of [verdict.replay, JSON.stringify(verdict.replay)]) {
      expect(await check(schema, input)).toEqual({ ...verdict, repairs: [] });
    }
    // Without repairs nothing can place an undeclared key, so this shows that none was left.
    expect((await check(schema, verdict.replay, presets.strict)).args).toEqual(verdict.args);
    return wasRepaired(verdict);
  },
  { runs: 1500, telling: 0.075 },
);

property(
  "every change is listed, and the kinds listed are enough",
  [nearlyFitting],
  async ({ schema, value }) => {
    const verdict = await check(schema, value);
    if (verdict.action !== "run") return false;
    expect(verdict.repairs.length > 0).toBe(JSON.stringify(verdict.args) !== JSON.stringify(value));
    const repairs = verdict.repairs.map(({ kind }) => kind);
    expect((await check(schema, value, { repairs })).args).toEqual(verdict.args);
    return wasRepaired(verdict);
  },
  { runs: 1500, telling: 0.075 },
);

/** The scalars of a value, whatever their type, case or layers of stringifying. Null and "" say nothing. */
function spoken(value) {
  return Array.from(leaves(value), ([, scalar]) => scalar).flatMap((scalar) => {
    if (typeof scalar !== "string") return scalar === null ? [] : [String(scalar)];
    try {
      return spoken(JSON.parse(scalar));
    } catch {
      return scalar === "" ? [] : [scalar.toLowerCase()];
    }
  });
}

property(
  "no value is invented, and none is lost",
  [nearlyFitting],
  async ({ schema, value }) => {
    const verdict = await check(schema, JSON.stringify(value));
    if (verdict.action === "run") expect(new Set(spoken(verdict.args))).toEqual(new Set(spoken(value)));
    return wasRepaired(verdict);
  },
  { runs: 1500, telling: 0.075 },
);

/** What a server that knows no schema makes of a value's text, before it writes the call as JSON. */
function guessType(text) {
  if (/^(?:null|none|nil)$/i.test(text)) return null;
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

const guessable = fc.oneof(
  fc.stringMatching(/^-?[1-9]\d{0,20}$/),
  fc.stringMatching(/^\d\.\d?[1-9]0?$/),
  fc.constantFrom("none", "None", "null", "true", '["left-pad"]', "[7]", '[""]', "[]", '{"a":1}', "plain"),
);

property(
  "text whose type a server guessed runs as the model wrote it, or is refused",
  [guessable, fc.option(fc.array(guessable, { maxLength: 3 }))],
  async (meant, others) => {
    const text = others ? { enum: [...new Set([meant, ...others])] } : string;
    const schema = object({ text, tags: array(string) });
    const verdict = await check(schema, JSON.stringify({ text: guessType(meant) }));
    if (verdict.action === "run") expect(verdict.args).toEqual({ text: meant });
    return wasRepaired(verdict);
  },
  { runs: 1000, telling: 0.42 },
);

property(
  "the shortcut for a value that plainly fits changes no verdict",
  [fc.oneof(fitting, nearlyFitting)],
  async ({ schema, value }) => {
    if (!schema.properties || Object.getPrototypeOf(value ?? 0) !== Object.prototype) return false;
    const withNumber = { ...schema, properties: { ...schema.properties, number: { type: "number" } } };
    const sent = JSON.stringify({ number: 100, ...value });
    // A number that does not print as it was written sends a call the long way. This one has the same length.
    const [short, long] = [
      await check(withNumber, sent),
      await check(withNumber, sent.replace("100", "1e2")),
    ];
    expect(long).toEqual(short);
    return short.action === "run" && short.repairs.length === 0;
  },
  { runs: 1000, telling: 0.42 },
);

property(
  "the screens' first pass changes no verdict",
  [fc.oneof(text, fc.constantFrom("null", "None", "to=functions.ls", "[1]"), fc.string())],
  async (sent) => {
    const schema = { type: "object", properties: { a: { type: ["string", "array", "null"] } } };
    const quick = await check(schema, { a: sent });
    // Beside a screen of one's own, every string is looked at.
    expect(await check(schema, { a: sent }, { screens: [...defaultScreens, () => undefined] })).toEqual(
      quick,
    );
    return quick.action === "refuse";
  },
  { runs: 1000, telling: 0.21 },
);
