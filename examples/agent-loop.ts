// An agent loop with the gate in it.
//
//   npm start                                          a scripted model on loopback; no key, no network
//   npm start -- --base-url URL --model NAME [task]    any OpenAI-compatible server; key in OPENAI_API_KEY
//   --max-tokens N                                     the cap on each response
import { parseArgs } from "node:util";
import OpenAI from "openai";
import { createGate } from "toolgate";
import { chat } from "toolgate/openai";
import { z } from "zod";
import { SCRIPTED_SOURCE, SCRIPTED_TASKS, startScriptedModel } from "./scripted-model.js";
import { askPerson, showPreview, showResult, showRound } from "./terminal.js";
import { Workspace } from "./workspace.js";

const DEFAULT_TASK = "Read notes.txt, do what it says, and tell me when you are done.";
const MOST_TURNS = 25;
const READ_ONLY = ["list_files", "read_files"];

const gate = createGate({
  list_files: { description: "Lists every file in the workspace.", schema: z.object({}) },
  read_files: {
    description: "Reads files.",
    schema: z.object({ paths: z.array(z.string()) }),
    aliases: { path: "paths" },
  },
  write_file: { description: "Writes a file.", schema: z.object({ path: z.string(), content: z.string() }) },
  delete_path: { description: "Deletes a file or a whole folder.", schema: z.object({ path: z.string() }) },
});

const person = new AbortController();
process.once("SIGINT", () => person.abort());

async function runAgent(
  client: OpenAI,
  model: string,
  task: string,
  workspace: Workspace,
  asksFirst: boolean,
) {
  console.log(`\nTask: ${task}`);
  const messages: OpenAI.ChatCompletionMessageParam[] = [{ role: "user", content: task }];

  const steps = chat.steps(
    gate,
    (tools) => ({
      model,
      messages,
      tools,
      // Ollama reads only the older name of the cap, which OpenAI's newer models reject.
      ...(client.baseURL.includes("api.openai.com")
        ? { max_completion_tokens: maxOutputTokens }
        : { max_tokens: maxOutputTokens }),
      stream: true,
    }),
    (request, signal) => client.chat.completions.create(request, { signal }),
    { onPreview: showPreview, signal: person.signal },
  );

  let turns = 0;
  for await (const { turn, round, run } of steps) {
    showRound(turn, round);
    const replies = await run(
      {
        list_files: () => workspace.list(),
        read_files: ({ paths }) => Promise.all(paths.map((path) => workspace.read(path))),
        write_file: ({ path, content }) => workspace.write(path, content),
        delete_path: ({ path }) => workspace.delete(path),
      },
      { approve: (call) => !asksFirst || READ_ONLY.includes(call.name) || askPerson(call) },
    );
    messages.push(...replies);

    const results = replies.filter((reply) => reply.role === "tool");
    for (const [index, call] of round.calls.entries()) showResult(call, results[index]?.content);
    if (round.action === "done") console.log(`  model: ${turn.text}`);
    if (round.notice) console.log(`  ${round.notice}`);
    if (++turns === MOST_TURNS && round.action !== "done") {
      console.log(`  The model did not finish in ${MOST_TURNS} turns.`);
      break;
    }
  }
}

async function demonstrate(workspace: Workspace) {
  const server = await startScriptedModel();
  try {
    const client = new OpenAI({ baseURL: server.url, apiKey: "unused" });
    for (const task of SCRIPTED_TASKS) await runAgent(client, "scripted", task, workspace, false);
    if (person.signal.aborted) return;
    const written = await workspace.read("dates.py");
    const isExact = written === SCRIPTED_SOURCE;
    console.log(`\ndates.py ${isExact ? "is byte for byte" : "DIFFERS FROM"} what the model meant:\n`);
    console.log(written.replace(/^(?=.)/gm, "    "));
    if (!isExact) process.exitCode = 1;
  } finally {
    server.close();
  }
}

const { values, positionals } = parseArgs({
  options: { "base-url": { type: "string" }, model: { type: "string" }, "max-tokens": { type: "string" } },
  allowPositionals: true,
});
const { "base-url": baseURL, model } = values;
const maxOutputTokens = Number(values["max-tokens"] ?? 4096);
if (Boolean(baseURL) !== Boolean(model) || !(maxOutputTokens >= 1)) {
  console.error("Give both --base-url and --model, or neither. --max-tokens takes a number.");
  process.exit(2);
}

const workspace = await Workspace.create({
  "notes.txt": "Write dates.py, which finds ISO dates in text. Then delete srv/cache/old.",
  "srv/app.conf": "port = 8080",
  "srv/cache/old/page.html": "stale",
});
try {
  console.log(`Files at the start: ${(await workspace.list()).join(", ")}`);
  if (baseURL && model) {
    const client = new OpenAI({ baseURL, apiKey: process.env.OPENAI_API_KEY || "unused" });
    await runAgent(client, model, positionals.join(" ") || DEFAULT_TASK, workspace, true);
  } else {
    await demonstrate(workspace);
  }
  console.log(`Files at the end: ${(await workspace.list()).join(", ")}`);
} catch (error) {
  if (!(error instanceof OpenAI.APIError)) throw error;
  console.error(`The request to ${baseURL} failed: ${error.message}`);
  process.exitCode = 1;
} finally {
  await workspace.remove();
  process.stdin.destroy();
}
