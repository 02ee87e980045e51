import fc from "fast-check";
import { createGate, looksTruncated } from "toolgate";
import { describe, expect, test } from "vitest";
import { outcome } from "../support/checks.js";
import { cases, jsonTools } from "../support/fixtures.js";
import { presets, read } from "./gates.js";
import { objects } from "./generators/values.js";
import {
  anyPayload,
  carelessPayloads,
  guessablePayload,
  mixedPayload,
  validPayload,
} from "./generators/writers.js";
import { property } from "./property.js";

/** Every proper prefix but the blank ones, which are calls without parameters. */
const prefixesOf = (text) =>
  Array.from(text.split(""), (_, length) => text.slice(0, length)).filter((prefix) => prefix.trim() !== "");

async function runningPrefixes(text, check) {
  const running = [];
  for (const prefix of prefixesOf(text)) if ((await check(prefix)).action === "run") running.push(prefix);
  return running;
}

describe("no proper prefix runs", () => {
  property(
    "of valid JSON, and each is called truncated",
    [validPayload],
    async ({ text }) => {
      for (const prefix of prefixesOf(text)) {
        const seen = [
          outcome(await read.strict(prefix)),
          outcome(await read.lenient(prefix)),
          looksTruncated(prefix),
        ];
        if (seen.join() !== "truncated,truncated,true") expect.fail(`${prefix} gives ${seen}`);
      }
      expect(looksTruncated(text)).toBe(false);
    },
    { runs: 150 },
  );

  const { "stream-artifact": _, ...dialects } = carelessPayloads;
  // Text of these two kinds is often refused even when it is whole.
  const FLOORS = { "invalid-escape": 0.42, "backtick-string": 0.66 };
  for (const [kind, payload] of Object.entries({
    ...dialects,
    mixed: mixedPayload,
    guessed: guessablePayload,
  })) {
    property(
      `of ${kind} text, with the fallback on`,
      [payload],
      async ({ text }) => {
        if ((await read.lenient(text)).action !== "run") return false;
        expect(await runningPrefixes(text, read.lenient)).toEqual([]);
        return true;
      },
      { runs: 100, telling: FLOORS[kind] ?? 0.83 },
    );
  }

  test.each(Object.keys(presets))(
    "of a recoverable case under %s, unless it is a whole payload itself",
    async (name) => {
      const gate = createGate(jsonTools, presets[name]);
      const exceptions = [];
      for (const one of cases.filter((each) => each.expect === "run" && typeof each.arguments === "string")) {
        const check = (text) => gate.check({ name: one.tool, arguments: text });
        // Leaving off white space at the end leaves off nothing.
        exceptions.push(
          ...(await runningPrefixes(one.arguments.trimEnd(), check)).map((text) => [one.name, text]),
        );
      }
      expect(exceptions).toEqual([["sent twice", '{"command":"ls"}']]);
    },
  );
});

property(
  "cut text inside a string is not read as a list or an object",
  [objects(), fc.nat()],
  async (value, place) => {
    const whole = JSON.stringify([value, "rm -rf /srv/cache"]);
    const cut = whole.slice(0, 1 + (place % (whole.length - 1)));
    const gate = createGate(
      { batch: { type: "object", properties: { items: { type: "array" } } } },
      presets.lenient,
    );
    expect(outcome(await gate.check({ name: "batch", arguments: { items: cut } }))).toBe("truncated");
  },
  { runs: 200 },
);

const abnormalFinish = fc.oneof(
  fc.record({
    finishReason: fc.constantFrom("length", "MAX_TOKENS", "content_filter", "new_reason", "", null),
  }),
  fc
    .tuple(fc.integer({ min: 1 }), fc.nat(2), fc.constantFrom("tool_calls", "STOP", undefined))
    .map(([cap, over, finishReason]) => ({
      finishReason,
      maxOutputTokens: cap,
      outputTokens: cap + over,
    })),
);

property(
  "a call that the provider reports as cut or stopped never runs",
  [fc.oneof(anyPayload, objects()), abnormalFinish],
  async (input, finish) => {
    expect(["truncated", "interrupted"]).toContain(outcome(await read.lenient(input, finish)));
  },
);
