import fc from "fast-check";
import { createGate, strictScreens } from "toolgate";
import { expect } from "vitest";
import { presets } from "./gates.js";
import { mutated, name, objects, piece } from "./generators/values.js";
import { anyPayload } from "./generators/writers.js";
import { property } from "./property.js";

const DAMAGE = [
  "</parameter>",
  "<parameter=a>",
  "<tool_call>",
  "<|call|>",
  "\0\0",
  "\times",
  "[a.py](http://a.py)",
  "a b\\n",
  "&lt;",
];
const damaged = objects({
  key: name,
  string: fc.string({ unit: fc.oneof(piece, fc.constantFrom(...DAMAGE)), maxLength: 5 }),
});
const [screened, unscreened] = [strictScreens, []].map((screens) =>
  createGate({ any: { type: "object" } }, { ...presets.extended, screens }),
);

property(
  "a screen only refuses, under its own name: it changes no value and lets nothing else through",
  [
    fc.oneof(
      damaged,
      damaged.map((value) => JSON.stringify(value)),
      mutated(anyPayload),
    ),
  ],
  (input) => {
    const [verdict, without] = [screened, unscreened].map((gate) =>
      gate.checkSync({ name: "any", arguments: input }),
    );
    if (!strictScreens.includes(verdict.error?.code)) {
      expect(verdict).toEqual(without);
      return false;
    }
    expect([verdict.error.category, without.action, verdict.replay]).toEqual([
      "ambiguous",
      "run",
      without.replay,
    ]);
    return true;
  },
  { runs: 1000, telling: 0.31 },
);
