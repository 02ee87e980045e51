// A driver runs one framework behind the gate: `create({ url, options, ran, asksFor })` gives an agent whose
// `start(prompt)` and `resume(saved)` give `{ text, asked, saved }`. `saved` is JSON, and resuming approves all.
// `create` also takes `isBare` to leave the gate out, a `reminder` to append to each request, and one of the
// driver's `endings`, which the model brings about with the agent's `endingTurn`. `record` is all that the
// application saw of a run.
import { z } from "zod";

export const zodTools = {
  read: z.object({ paths: z.array(z.string()) }),
  // Its key is optional, so a stand-in of `{}` would run.
  run: z.object({ command: z.string().optional() }),
  shout: z.object({
    word: z
      .string()
      .transform((word) => `${word}!`)
      .pipe(z.string()),
  }),
};

export const jsonTools = {
  search: {
    type: "object",
    properties: { query: { type: "string" }, limit: { type: "integer", minimum: 1 } },
    required: ["query"],
    additionalProperties: false,
  },
};

export const recording = (ran, name) => async (args) => {
  ran.push([name, args]);
  return `${name} done`;
};

export const answerSchema = z.object({ answer: z.string() });
export const ANSWER = '{"answer":"x"}';

/** Arguments that a tool's own zod schema accepts, and that its JSON Schema does not. */
export const lenientSchemas = [
  ["a regex with a flag", z.string().regex(/^[a-f]+$/i), "ABC"],
  ["a URL that is not ASCII", z.url(), "https://example.com/köln"],
  ["a coerced number", z.coerce.number(), "12"],
  ["text that is trimmed first", z.string().trim().max(2), " ab "],
  ["a caught value", z.enum(["a"]).catch("a"), "b"],
  ["a local date-time", z.iso.datetime({ local: true }), "2030-01-31T09:30:00"],
  ["a nullish key that is left out", z.string().nullish(), undefined],
].map(([title, member, value]) => ({ title, schema: z.object({ value: member }), input: { value } }));
