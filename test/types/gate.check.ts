// Compiled, never run: see typecheck.test.ts.
import { type } from "arktype";
import {
  type ArgsOf,
  type CallError,
  createGate,
  createPreview,
  type Gate,
  type KnownCode,
  parseArguments,
  runRound,
  type ToolSpec,
} from "toolgate";
import * as v from "valibot";
import { expectTypeOf } from "vitest";
import { z } from "zod";
import { z as z3 } from "zod3";

const gate = createGate({
  read: { schema: z.object({ paths: z.array(z.string()) }), aliases: { path: "paths" } },
  wait: z.object({ until: z.string().transform((text) => new Date(text)), unit: z.string().default("s") }),
  search: {
    type: "object",
    properties: {
      query: { type: "string" },
      order: { enum: ["asc", "desc"] },
      tags: { type: "array", items: { type: "string" } },
    },
    required: ["query"],
  },
  patch: { text: true },
});

const verdict = await gate.check({ name: "any", arguments: "{}" });
// @ts-expect-error: a verdict has no arguments until it is known to be a run
verdict.args;
if (verdict.action === "refuse") expectTypeOf(verdict.error).toEqualTypeOf<CallError>();
else if (verdict.name === "read") expectTypeOf(verdict.args).toEqualTypeOf<{ paths: string[] }>();
else if (verdict.name === "wait") expectTypeOf(verdict.args).toEqualTypeOf<{ until: Date; unit: string }>();
else if (verdict.name === "patch") expectTypeOf(verdict.args).toEqualTypeOf<string>();
else expectTypeOf(verdict.args).toEqualTypeOf<{ query: string; order?: "asc" | "desc"; tags?: string[] }>();

const round = await gate.checkRound({ calls: [] }, { failedRounds: 0 });
if (round.action === "stop")
  expectTypeOf(round.calls[0]?.action).toEqualTypeOf<"refuse" | "skip" | undefined>();
if (round.action === "run") expectTypeOf(round.calls[0]?.action).toEqualTypeOf<"run" | undefined>();
if (round.action === "done") expectTypeOf(round.complete).toEqualTypeOf<boolean>();

await runRound(
  round,
  {
    read: (args, { call }) => {
      expectTypeOf(args).toEqualTypeOf<{ paths: string[] }>();
      expectTypeOf(call.name).toEqualTypeOf<"read">();
    },
    wait: ({ until }) => until.getTime(),
    search: ({ query }) => query.trim(),
    patch: (text) => text.trim(),
  },
  { approve: (call) => call.name !== "read" || call.args.paths.length < 2 || { deny: "One at a time." } },
);
await runRound(round, (_, { call }) => call.name === "patch" && call.args.trim());
// @ts-expect-error: every tool needs a handler
await runRound(round, { read: () => "" });
// @ts-expect-error: a handler cannot claim other arguments
await runRound(round, {
  read: (_: { path: string }) => "",
  wait: () => "",
  search: () => "",
  patch: () => "",
});

const guarded = gate.guard("read", async ({ paths }, limit: number) => paths.slice(0, limit));
expectTypeOf(guarded).toEqualTypeOf<(args: unknown, limit: number) => Promise<string[]>>();
// @ts-expect-error: there is no such tool
gate.guard("write", () => "");

const valibot = v.object({ a: v.pipe(v.string(), v.transform(Number)) });
const arktype = type({ a: "number" });
const zod3 = z3.object({ a: z3.number() });
expectTypeOf<ArgsOf<typeof valibot>>().toEqualTypeOf<{ a: number }>();
expectTypeOf<ArgsOf<typeof arktype>>().toEqualTypeOf<{ a: number }>();
expectTypeOf<ArgsOf<{ schema: typeof zod3; jsonSchema: object }>>().toEqualTypeOf<{ a: number }>();

// Tools that are found at run time.
declare const found: Record<string, ToolSpec>;
const dynamic: Gate = createGate(found);
await runRound(await dynamic.checkRound({ calls: [] }, { failedRounds: 0 }), (args, { call }) => [
  call.name,
  args,
]);
expectTypeOf(gate).toExtend<Gate>();

const parsed = parseArguments("{}");
if (parsed.ok) expectTypeOf(parsed.value).toEqualTypeOf<Record<string, unknown>>();
// @ts-expect-error: there is no such kind
createGate({}, { repairs: ["close-brackets"] });

export async function narrowing() {
  const own = createGate({ count: { schema: z.object({ n: z.number() }), screens: [], strict: true } });
  const round = own.checkRoundSync({ calls: [] }, { failedRounds: 0 });
  const count = ({ n }: { n: number }) => n;
  // @ts-expect-error a preview has not been checked, so it is no handler's arguments
  count(createPreview().snapshot());
  return (await runRound(round, { count })).map((result) =>
    result.ok ? result.call.args.n.toFixed() : result.output.trim(),
  );
}

if (verdict.action === "refuse") {
  const open: CallError["code"] = "a-code-of-a-later-release";
  expectTypeOf(verdict.error.code).toExtend<string | undefined>();
  verdict.error.code === ("cut-turn" satisfies KnownCode) || verdict.error.code === open;
  // @ts-expect-error: a typo
  "cut-trun" satisfies KnownCode;
}
