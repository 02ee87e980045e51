// A small terminal agent. It streams its text, shows each result, and can be told in mid-run to only read.
//
//   npm start                                          a scripted model on loopback; no key, no network
//   npm start -- --base-url URL --model NAME [task]    a real server; key in OPENAI_API_KEY or ANTHROPIC_API_KEY
//   --api chat|messages|ollama                         the API that it speaks; by default, Chat Completions
//   --max-tokens N                                     the cap on each response
import { parseArgs } from "node:util";
import { type Approval, createGate, type Run } from "toolgate";
import { z } from "zod";
import { APIS, type Api, type Server } from "./apis.js";
import { SCRIPTED_SOURCE, SCRIPTED_TASKS, startScriptedModel } from "./scripted-model.js";
import { askPerson, brief, showPreview, showReasoning, showResult, showRound, showText } from "./terminal.js";
import { Workspace } from "./workspace.js";

const DEFAULT_TASK = "Read notes.txt, do what it says, and tell me when you are done.";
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

async function runAgent(api: Api, server: Server, text: string, workspace: Workspace, asksFirst: boolean) {
  console.log(`\nTask: ${text}`);
  let isReadOnly = false;
  const { history, steps } = api(server, {
    text,
    gate,
    offers: (name) => !isReadOnly || READ_ONLY.includes(name),
    options: {
      onText: showText,
      onReasoning: showReasoning,
      onPreview: showPreview,
      signal: person.signal,
      maxSteps: 25,
    },
  });

  async function approve(call: Run): Promise<Approval> {
    if (!asksFirst || READ_ONLY.includes(call.name)) return true;
    const answer = isReadOnly ? "read-only" : await askPerson(call);
    isReadOnly = answer === "read-only";
    return isReadOnly ? { deny: "From now on, you may only read." } : answer === "yes";
  }

  for await (const { turn, round, run } of steps) {
    showRound(turn, round);
    const replies = await run(
      {
        list_files: () => workspace.list(),
        read_files: ({ paths }) => Promise.all(paths.map((path) => workspace.read(path))),
        write_file: ({ path, content }) => workspace.write(path, content),
        delete_path: ({ path }) => workspace.delete(path),
      },
      { approve, onResult: showResult },
    );
    history.push(...replies);
    if (round.notice) console.log(`  ${round.notice}`);
  }
}

async function demonstrate(api: Api, workspace: Workspace) {
  const server = await startScriptedModel();
  try {
    for (const task of SCRIPTED_TASKS)
      await runAgent(api, { baseURL: server.url, model: "scripted", maxTokens }, task, workspace, false);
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
  options: {
    api: { type: "string" },
    "base-url": { type: "string" },
    model: { type: "string" },
    "max-tokens": { type: "string" },
  },
  allowPositionals: true,
});
const { "base-url": baseURL, model } = values;
const api = APIS.get(baseURL ? (values.api ?? "chat") : "chat");
const maxTokens = Number(values["max-tokens"] ?? 4096);
if (!api || Boolean(baseURL) !== Boolean(model) || !(maxTokens >= 1)) {
  console.error(
    "Give both --base-url and --model, or neither. --api is chat, messages or ollama, and --max-tokens a number.",
  );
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
    await runAgent(
      api,
      { baseURL, model, maxTokens },
      positionals.join(" ") || DEFAULT_TASK,
      workspace,
      true,
    );
  } else {
    await demonstrate(api, workspace);
  }
  console.log(`Files at the end: ${(await workspace.list()).join(", ")}`);
} catch (error) {
  console.error(`The run${baseURL ? ` on ${baseURL}` : ""} failed: ${brief((error as Error).message)}`);
  process.exitCode = 1;
} finally {
  await workspace.remove();
  process.stdin.destroy();
}
