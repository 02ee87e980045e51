import { z } from "zod";

const text = z.string();
// z.int() stops at 2^53 by itself, which would hide whether the gate does.
const integer = z.number().refine(Number.isInteger).meta({ type: "integer" });

/** The tools of `fixtures/tools.json`, written with zod. */
export const zodTools = {
  run: z.object({ command: text, timeout: z.int().optional(), dry_run: z.boolean().optional() }),
  write: z.object({ path: text, content: text }),
  read: z.object({ paths: z.array(text) }),
  batch: z.object({ commands: z.array(text) }),
  edit: z.object({ edits: z.array(z.object({ old: text, new: text, all: z.boolean().optional() })) }),
  search: z.object({
    query: text,
    limit: z.int().optional(),
    order: z.enum(["asc", "desc"]).optional(),
    filter: z.object({ tags: z.array(text).optional(), minScore: z.number().optional() }).optional(),
  }),
  copy: z.object({ from: text, to: text }),
  list: z.object({ folder: text.optional(), depth: z.int().optional() }),
  ping: z.strictObject({}),
  fetch_row: z.object({ id: integer }),
  fetch_message: z.object({ id: text }),
  plot: z.object({ points: z.array(z.array(z.number())) }),
  weigh: z.object({ mass: z.number() }),
  unions: z
    .object({
      task: z.union([text, z.array(text)]),
      code: z.union([z.int(), text]),
      cap: z.number().nullable(),
      page: z.int().nullable(),
      unit: z.enum(["mb", "Mb", "kb"]),
    })
    .partial(),
  proxy: z.object({ tool: text.optional(), arguments: z.record(text, z.unknown()) }),
  env: z.object({ vars: z.object({ log_level: text.optional() }).catchall(text) }),
  insert: z.object({ rows: z.array(z.looseObject({})) }),
  act: z.object({
    step: z.discriminatedUnion("kind", [
      z.object({ kind: z.literal("wait"), value: z.int() }),
      z.object({ kind: z.literal("type"), value: text }),
    ]),
  }),
};
