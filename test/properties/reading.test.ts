import fc from "fast-check";
import { narrowRepairs, parseArguments } from "toolgate";
import { describe, expect, vi } from "vitest";
import { read } from "./gates.js";
import { mutated, objects } from "./generators/values.js";
import {
  anyPayload,
  carelessPayloads,
  guessablePayload,
  mixedPayload,
  unescapedPayload,
  validPayload,
} from "./generators/writers.js";
import { property } from "./property.js";

const UNSAFE = ["ambiguous", "imprecise-number", "unsafe-key"];
const mutatedJson = mutated(validPayload.map(({ text }) => text));
/** Reads text with the engine's parser out of reach, so that the gate's own reader must decide. */
function byReader(text, options?) {
  const parse = vi.spyOn(JSON, "parse").mockImplementation(() => {
    throw new SyntaxError("Not in this test.");
  });
  try {
    return parseArguments(text, options);
  } finally {
    parse.mockRestore();
  }
}

function engineValue(text) {
  try {
    const value = JSON.parse(text);
    return typeof value === "object" && !Array.isArray(value) ? (value ?? undefined) : undefined;
  } catch {
    return undefined;
  }
}

// Strings are compared too, since `toEqual` ignores the order of keys.
function expectSame(actual, expected) {
  expect(JSON.stringify(actual)).toBe(JSON.stringify(expected));
  expect(actual).toEqual(expected);
}

describe("valid JSON", () => {
  property("is read as JSON.parse reads it, under every preset", [validPayload], async ({ text }) => {
    expectSame(byReader(text), { ok: true, value: JSON.parse(text), repairs: [] });
    for (const check of Object.values(read)) {
      const { args, repairs } = await check(text);
      expectSame({ args, repairs }, { args: JSON.parse(text), repairs: [] });
    }
  });

  property("is read the same once a provider has parsed it", [objects()], (value) => {
    expectSame(parseArguments(value), { ok: true, value, repairs: [] });
  });

  property(
    "is refused only for an ambiguous or unsafe value, and nothing else passes without repairs",
    [mutatedJson],
    (text) => {
      const expected = engineValue(text);
      const parsed = byReader(text, { repairs: [] });
      if (expected && !parsed.ok) expect(UNSAFE).toContain(parsed.error.category);
      else if (expected) expectSame(parsed.value, expected);
      else if (!text.includes("\ufeff") && !/^\s*(?:null)?\s*$/.test(text)) expect(parsed.ok).toBe(false);
      return !expected;
    },
    { runs: 3000, telling: 0.57 },
  );
});

const numeral = fc.stringMatching(/^-?(0|[1-9]\d{0,21})(\.\d{1,20})?([eE][+-]?\d{1,3})?$/);
const unsafeJson = fc
  .array(
    fc.tuple(
      fc.constantFrom('"a"', '"\\u0061"', '"b\\":"', '"\\\\"', '"__proto__"', '"constructor"', '"prototype"'),
      fc.constantFrom(":", " : ", "\n:"),
      fc.oneof(numeral, fc.constantFrom("1", '":"', '"\\":"', "{}", '{"prototype":0}', '{"a":1,"a":2}')),
    ),
    { maxLength: 4 },
  )
  .map((members) => `{${members.map((parts) => parts.join("")).join()}}`);

property(
  "the fast path and the reader give the same verdict",
  [fc.oneof(unsafeJson, mutatedJson)],
  (text) => {
    const [fast, slow] = [parseArguments(text), byReader(text)];
    if (!engineValue(text)) return false;
    expect(fast).toEqual(slow);
    return !slow.ok;
  },
  { runs: 3000, telling: 0.22 },
);

describe("ambiguous and unsafe values", () => {
  property(
    "a whole number runs only if it prints with the same digits",
    [fc.oneof(fc.bigInt(-(2n ** 70n), 2n ** 69n), fc.bigInt(2n ** 53n - 9n, 2n ** 53n + 9n))],
    (whole) => {
      const parsed = parseArguments(`{"n":${whole}}`);
      const printed = Number(whole).toLocaleString("en", { useGrouping: false });
      expect(parsed.ok ? parsed.value.n : parsed.error.category).toBe(
        printed === String(whole) ? Number(whole) : "imprecise-number",
      );
    },
  );

  property("a key given twice runs only if its values agree", [objects(), objects()], (first, second) => {
    const twice = (other) => parseArguments(`{"k":${JSON.stringify(first)},"k":${JSON.stringify(other)}}`);
    expect(twice(first).value).toEqual({ k: first });
    expect(twice({ ...second, differs: first }).error?.category).toBe("ambiguous");
  });
});

/** For each kind, the least share of payloads that must run with that repair. */
const CARELESS_FLOORS = {
  "control-character": 0.34,
  "invalid-escape": 0.08,
  "backtick-string": 0.25,
  "trailing-comma": 0.6,
  "code-fence": 0.98,
  "double-encoded": 0.9,
  "python-literal": 0.68,
  "bare-key": 0.7,
  "stream-artifact": 0.98,
  "windows-path": 0.5,
};

describe("a value written carelessly comes back exactly, or is refused", () => {
  const isExactOrRefused = (verdict, value) => {
    if (verdict.action === "run") expectSame(verdict.args, value);
    return verdict.action === "run" && verdict.repairs.length > 0;
  };

  for (const [kind, payload] of Object.entries(carelessPayloads)) {
    property(
      kind,
      [payload],
      async ({ text, value }) => {
        const [narrow, extended] = [await read.narrow(text), await read.extended(text)];
        isExactOrRefused(await read.lenient(text), value);
        isExactOrRefused(narrow, value);
        isExactOrRefused(extended, value);
        return (narrowRepairs.includes(kind) ? narrow : extended).repairs.some((one) => one.kind === kind);
      },
      { telling: CARELESS_FLOORS[kind] },
    );
  }

  for (const [name, payload, telling] of [
    ["several ways at once", mixedPayload, 0.63],
    ["with faults that only the fallback mends", guessablePayload, 0.56],
    ["with unescaped quotes", unescapedPayload, 0],
  ]) {
    property(name, [payload], async ({ text, value }) => isExactOrRefused(await read.lenient(text), value), {
      runs: 1000,
      telling,
    });
  }
});

property(
  "the fallback changes no verdict but a syntax refusal",
  [mutated(anyPayload)],
  async (text) => {
    const [without, guessed] = [await read.extended(text), await read.lenient(text)];
    if (without.error?.category !== "syntax") expect(guessed).toEqual(without);
    else if (guessed.action === "run") expect(guessed.repairs[0]).toEqual({ kind: "guessed", path: [] });
    return without.action !== guessed.action;
  },
  { runs: 2000, telling: 0.016 },
);
