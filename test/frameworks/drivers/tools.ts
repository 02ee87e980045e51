// A driver runs one framework behind the gate: `create({ url, options, ran, asksFor })` gives an agent whose
// `start(prompt)` and `resume(saved)` give `{ text, asked, saved }`. `saved` is JSON, and resuming approves all.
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
