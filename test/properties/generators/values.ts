import fc from "fast-check";

// Pieces that mean something to one dialect or another, so that short texts are already awkward.
const PIECES = [
  ..."\\\\\"'`{}[],:$/ \n\t\r\0\b\x1b\u2028\ufeffnrtbfuxUd019é极😀“”",
  ...["\ud800", "\\n", "\\d", "\\u0041", "\\x1b", "${", "```", "//", "/*", "*/", "...", "rm -rf /srv"],
  ...["true", "null", "None", "Users", "a.txt", '":', '","', "f(", ")"],
];

export const piece = fc.constantFrom(...PIECES);
export const text = fc.oneof(
  { weight: 4, arbitrary: fc.string({ unit: piece, maxLength: 8 }) },
  fc.string({ maxLength: 12 }),
  fc.string({ unit: "binary", maxLength: 4 }),
);

export const name = fc.constantFrom("a", "b", "path", "dry_run", "$id", "toString", "constructor", "é");
export const number = fc.oneof(
  fc.integer({ min: -9, max: 99 }),
  fc.maxSafeInteger(),
  fc.double({ noNaN: true, noDefaultInfinity: true }).map((value) => value + 0),
);

/** JSON objects with nothing ambiguous or unsafe. */
export function objects({ key = fc.oneof(name, text), string = text } = {}) {
  return fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3, depthSize: "medium" },
      fc.oneof({ weight: 3, arbitrary: string }, number, fc.constantFrom(true, false, null)),
      fc.array(tie("value"), { maxLength: 3 }),
      tie("object"),
    ),
    object: fc
      .array(fc.tuple(key, tie("value")), { maxLength: 4 })
      .map((entries) =>
        Object.fromEntries(entries.filter(([one]) => !["__proto__", "prototype"].includes(one))),
      ),
  })).object;
}

/** An endless supply of choices: `choose(a, b)` gives one of its arguments. It shrinks towards the first. */
export const chooser = fc.array(fc.nat(59), { minLength: 1, maxLength: 30 }).map((picks) =>
  Object.assign(
    () => {
      let at = 0;
      return (...options) => options[picks[at++ % picks.length] % options.length];
    },
    { [fc.toStringMethod]: () => `choices(${picks})` },
  ),
);

/** The same texts with a few characters inserted, removed, replaced or repeated. */
export const mutated = (texts) =>
  fc
    .tuple(
      texts,
      fc.array(fc.tuple(fc.nat(), fc.nat(2), fc.option(piece, { freq: 3 }), fc.nat(9)), { maxLength: 3 }),
    )
    .map(([original, edits]) =>
      edits.reduce((current, [place, removed, inserted, repeat]) => {
        const at = place % (current.length + 1);
        const added = repeat === 9 ? current.slice(at, at + 12) : (inserted ?? "");
        return current.slice(0, at) + added + current.slice(at + removed);
      }, original),
    );

/** Every key and scalar of a value, with its path. */
export function* leaves(value, path = []) {
  if (typeof value !== "object" || value === null) yield [path, value];
  else for (const [key, member] of Object.entries(value)) yield* leaves(member, [...path, key]);
}

/** The lengths of the pieces in which a text arrives. They go round. */
export const pieceLengths = fc.array(fc.integer({ min: 1, max: 9 }), { minLength: 1, maxLength: 6 });

/** Cuts text or bytes into pieces whose lengths go round `lengths`. */
export function pieces(whole, lengths) {
  const cut = [];
  for (let at = 0; at < whole.length; at += cut.at(-1).length)
    cut.push(whole.slice(at, at + lengths[cut.length % lengths.length]));
  return cut;
}
