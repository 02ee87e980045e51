// A wire is one provider's format: how its server writes a turn, how its SDK asks, and what it accepts back.
//
// A turn is `{ calls: [{ id, name, text, closed? }], reason, tokens?, isDropped? }`. Where a format carries
// parsed arguments, cut text arrives as `closed`, the value that the server made of it.
import assert from "node:assert/strict";

export const SIGNATURE = "c2lnbmVkIHRob3VnaHQ=";
export const THOUGHT = "Let me think.";

export const parsed = ({ text, closed }) => closed ?? JSON.parse(text);

/** Cuts text into deltas of five characters. */
export const inFives = (text) => text.match(/.{1,5}/gs) ?? [];

export function assertObject(value) {
  assert(typeof value === "object" && value !== null && !Array.isArray(value), "arguments must be an object");
  return value;
}

/** The checks that every provider makes of a turn's calls and the results that follow them. */
export function paired(calls, results, { needsIds = true, names = /^[\w-]{1,64}$/ } = {}) {
  const ids = calls.map(({ id }) => id);
  const given = ids.filter(Boolean);
  if (needsIds) assert.deepEqual(given, ids, "each call needs an id");
  assert.equal(new Set(given).size, given.length, "ids must differ");
  for (const { name } of calls) assert.match(name, names);
  assert.deepEqual(
    results.map(({ id }) => id),
    ids,
    "each call needs one result, in order",
  );
  return calls.map((call, index) => ({ ...call, ...results[index] }));
}
