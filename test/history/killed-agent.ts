// An agent that stores its history in a file, and kills its own process at the given point of a round.
import { appendFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { createGate } from "toolgate";
import { chat } from "toolgate/openai";

const [url, folder, killAt] = process.argv.slice(2);
const [historyFile, effectsFile] = [`${folder}/history.json`, `${folder}/effects.txt`];
const gate = createGate({
  run: { type: "object", properties: { jobs: { type: "array", items: { type: "string" } } } },
});
const messages = existsSync(historyFile)
  ? JSON.parse(readFileSync(historyFile, "utf8"))
  : [{ role: "user", content: "Go." }];

let point = 0;
function mayDie() {
  if (`${point++}` === killAt) process.kill(process.pid, "SIGKILL");
}
function store(own) {
  mayDie();
  writeFileSync(historyFile, JSON.stringify([...messages, ...own]));
}
function run({ jobs: [job] }) {
  mayDie();
  appendFileSync(effectsFile, job);
  mayDie();
  return `${job} is done`;
}

const send = async (request) => (await fetch(url, { method: "POST", body: JSON.stringify(request) })).json();
for await (const step of chat.steps(gate, (tools) => ({ messages, tools }), send)) {
  const own = await step.run({ run }, { checkpoint: store });
  store(own);
  messages.push(...own);
}
