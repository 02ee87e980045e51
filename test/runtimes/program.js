// What each runtime runs. It imports the installed package, and uses nothing that only one runtime has.
import { createGate, runRound } from "toolgate";
import { gateFetch } from "toolgate/fetch";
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

/** The stream that a client gets from `gateFetch` when the model's first call is cut. */
async function fetched() {
  const texts = ['{"paths":["a.t', '{"paths":"a.txt"}'];
  async function send() {
    let body = "";
    for await (const chunk of chunks(texts.shift())) body += `data: ${JSON.stringify(chunk)}\n\n`;
    return new Response(body, { headers: { "content-type": "text/event-stream" } });
  }
  const tools = [{ type: "function", function: { name: "read", parameters: jsonTools.read } }];
  const body = JSON.stringify({ model: "any", messages: [], tools, stream: true });
  return (
    await gateFetch({ fetch: send })("http://127.0.0.1/chat/completions", { method: "POST", body })
  ).text();
}

export async function observe() {
  const gate = createGate(jsonTools, { fallback: lenient });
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
  return JSON.stringify({
    verdicts,
    changes,
    reply,
    fetched: await fetched(),
    cyclic: cyclic.error.category,
  });
}
