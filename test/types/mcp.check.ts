// Compiled, never run: see typecheck.test.ts.
import type { Client as Client2 } from "@modelcontextprotocol/client";
import type { Client as Client1 } from "@modelcontextprotocol/sdk/client/index.js";
import { createGate, runRound } from "toolgate";
import { mcpHost, mcpTools } from "toolgate/mcp";
import { expectTypeOf } from "vitest";
import { z } from "zod";

declare const files: Client1;
declare const web: Client2;
const read = z.object({ path: z.string() });

const mixed = await createGate({ read, ...mcpTools(await files.listTools()) }).check({ name: "any" });
if (mixed.action === "run") {
  expectTypeOf(mixed.name).toEqualTypeOf<string>();
  // @ts-expect-error: the call may be to any of the server's tools
  mixed.args.path.length;
}

const listed = await createGate(mcpTools(await files.listTools())).check({ name: "any" });
if (listed.action === "run") expectTypeOf(listed.name).toEqualTypeOf<string>();

// A server's names have its prefix, so one's own tools keep their types beside them.
const { tools, handlers } = await mcpHost({ files, web });
const round = await createGate({ read, ...tools }).checkRound({ calls: [] }, { failedRounds: 0 });
await runRound(round, { read: ({ path }) => expectTypeOf(path).toEqualTypeOf<string>(), ...handlers });
await runRound(await createGate(tools).checkRound({ calls: [] }, { failedRounds: 0 }), handlers);
for (const call of round.calls) {
  if (call.action !== "run") continue;
  if (call.name === "read") expectTypeOf(call.args).toEqualTypeOf<{ path: string }>();
  else expectTypeOf(call.name).toEqualTypeOf<`files__${string}` | `web__${string}`>();
}

// Servers from a configuration file have no literal names.
declare const many: Record<string, Client2>;
const found = await createGate({ read, ...(await mcpHost(many)).tools }).check({ name: "any" });
if (found.action === "run") expectTypeOf(found.name).toEqualTypeOf<"read" | `${string}__${string}`>();
