import fc from "fast-check";
import { createPreview, parseArguments } from "toolgate";
import { expect } from "vitest";
import { deepFreeze } from "../support/checks.js";
import { leaves, mutated, pieceLengths, pieces } from "./generators/values.js";
import { anyPayload, validPayload } from "./generators/writers.js";
import { property } from "./property.js";

const anyText = fc.oneof(anyPayload, mutated(anyPayload));

/** The snapshot after each delta. Each is frozen, so that a later change to it throws. */
function snapshotsOf(deltas, onChange = (_) => {}) {
  const preview = createPreview();
  return deltas.map((delta) => {
    for (const change of preview.push(delta)) onChange(change);
    return deepFreeze(preview.snapshot());
  });
}

function apply(holder, { path, value, append }) {
  const steps = ["root", ...path];
  const last = steps.pop();
  const container = steps.reduce((inner, key) => inner[key], holder);
  // The real arguments may follow a `{}`, and start the value again.
  if (path.length === 0) expect(holder.root ?? {}).toEqual({});
  else
    expect(Object.hasOwn(container, last), "only a string that is there can grow").toBe(append !== undefined);
  container[last] = append === undefined ? structuredClone(value) : container[last] + append;
}

property(
  "the changes add up to the snapshot, and an earlier snapshot never changes",
  [anyText, pieceLengths],
  (text, lengths) => {
    const preview = createPreview();
    const holder = {};
    for (const delta of pieces(text, lengths)) {
      for (const change of deepFreeze(preview.push(delta))) apply(holder, change);
      expect(JSON.stringify(deepFreeze(preview.snapshot()))).toBe(JSON.stringify(holder.root));
    }
    return [...leaves(holder)].length > 1;
  },
  { runs: 1000, telling: 0.39 },
);

property(
  "every way of cutting text into pieces gives the result of one piece",
  [anyText, pieceLengths],
  (text, lengths) => {
    const [whole] = snapshotsOf([text]);
    expect(snapshotsOf(pieces(text, lengths)).at(-1)).toEqual(whole);
    return whole !== undefined;
  },
  { runs: 2000, telling: 0.95 },
);

property(
  "text that the default repairs recover ends as the value that the gate reads",
  [anyText, pieceLengths],
  (text, lengths) => {
    const { ok, value, repairs } = parseArguments(text);
    if (!ok || /^\s*(?:null)?\s*$/.test(text)) return false;
    expect(snapshotsOf(pieces(text, lengths)).at(-1)).toEqual(value);
    return repairs.length > 0;
  },
  { runs: 2000, telling: 0.38 },
);

property(
  "no half of a number, an escape or a surrogate pair shows",
  [validPayload, pieceLengths],
  ({ text, value }, lengths) => {
    for (const snapshot of snapshotsOf(pieces(text, lengths))) {
      for (const [path, shown] of leaves(snapshot ?? {})) {
        const final = path.reduce((inner, key) => inner[key], value);
        if (typeof final !== "string") expect(shown).toBe(final);
        else expect([...shown]).toEqual([...final].slice(0, [...shown].length));
      }
    }
  },
);
