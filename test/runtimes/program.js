// What each runtime runs. It imports the installed package, and uses nothing that only one runtime has.
import { createGate, extendedRepairs, runRound } from "toolgate";
import { lenient } from "toolgate/lenient";
import { chat } from "toolgate/openai";
import { z } from "zod";
import { cases, jsonTools } from "./fixtures.js";

async function* chunks(text) {
  for (const piece of text) {
    const call = { index: 0, id: "1", function: { name: "read", arguments: piece } };
    yield { choices: [{ index: 0, delta: { tool_calls: [call] } }] };
  }
  yield { choices: [{ index: 0, delta: {}, finish_reason: "tool_calls" }] };
}

export async function observe() {
  const gate = createGate(jsonTools, { repairs: extendedRepairs, fallback: lenient });
  const verdicts = await Promise.all(
    cases.map((one) => gate.check({ name: one.tool, arguments: one.arguments }, one.finish)),
  );

  const zodGate = createGate({ read: z.object({ paths: z.array(z.string()) }) });
  const changes = [];
  const onPreview = (preview) => changes.push(...preview.changes);
  const turn = await chat.readStream(chunks(String.raw`{"paths":"[\"a.txt\"]"}`), {
    gate: zodGate,
    onPreview,
  });
  const round = await zodGate.checkRound(turn, { failedRounds: 0 });
  const reply = chat.reply(turn, round, await runRound(round, { read: ({ paths }) => paths }));

  // Each engine reports a stack overflow in its own way.
  const unbounded = createGate(jsonTools, { limits: { depth: Infinity, values: Infinity } });
  const loop = {};
  loop.arguments = loop;
  const cyclic = await unbounded.check({ name: "proxy", arguments: loop });
  return JSON.stringify({ verdicts, changes, reply, cyclic: cyclic.error.category });
}
