// What a model is told where a schema library's own message would not be enough to act on.
import { toStandardJsonSchema } from "@valibot/to-json-schema";
import { createGate } from "toolgate";
import * as v from "valibot";
import { expect, test } from "vitest";
import { z } from "zod";
import { zodToJsonSchema } from "zod-to-json-schema";
import { z as z3 } from "zod3";

const verdictOf = (tool, args) => createGate({ tool }).checkSync({ name: "tool", arguments: args });

test("a missing discriminator is asked for with all its choices", () => {
  const step = z.discriminatedUnion("action", [
    z.object({ action: z.literal("delete"), id: z.string() }),
    z.object({ action: z.literal("rename"), id: z.string(), title: z.string() }),
  ]);
  const feedbackOf = (sent) => verdictOf(z.object({ step }), { step: sent }).feedback;
  expect(feedbackOf({ id: "7" })).toContain('missing; expected one of "delete", "rename"');
  expect(feedbackOf({ action: "rename", id: "7" })).toContain(
    '"step.title": is required but missing; expected a string',
  );
});

test("a key that a record does not list is named, with those that it does", () => {
  const tool = z.object({ counts: z.record(z.enum(["open", "done"]), z.number()) });
  expect(verdictOf(tool, { counts: { open: 1, done: 2, late: 3 } }).feedback).toContain(
    '"counts.late": is not a known key; the keys here are "open", "done"',
  );
});

test("zod 3's bare messages give way, and a schema's own stay", () => {
  const schema = z3.object({
    id: z3.string().regex(/^T-\d+$/),
    tag: z3.string().regex(/^#/, "must start with #"),
    state: z3.enum(["open", "done"]).optional(),
  });
  const { issues } = verdictOf(
    { schema, jsonSchema: zodToJsonSchema(schema) },
    { id: "a", tag: "a", state: true },
  );
  expect(issues.map(({ message }) => message)).toEqual([
    "must match the pattern in the tool's definition",
    "must start with #",
    expect.stringContaining("leave it out"),
  ]);
});

test.each([
  [v.isoDateTime(), "2030-01-31T09:30", "2030-01-31T09:30:00Z"],
  [v.isoTime(), "09:30", "09:30:00Z"],
])("valibot's $type is advertised in the form that it takes", (check, good, bad) => {
  const tool = toStandardJsonSchema(v.object({ at: v.pipe(v.string(), check) }));
  const { pattern, format } = createGate({ tool }).tools[0].jsonSchema.properties.at;
  expect(format).toBeUndefined();
  expect([good, bad].map((at) => new RegExp(pattern).test(at))).toEqual([true, false]);
  expect(verdictOf(tool, { at: good }).args).toEqual({ at: good });
  expect(verdictOf(tool, { at: "soon" }).feedback).not.toContain(bad);
});
