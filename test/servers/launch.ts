// Starts real model servers on loopback, with a model that says a given text. Nothing is downloaded.
import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { piecesOf, playbackModel } from "./gguf.js";
import { programPath } from "./programs.js";

// llama.cpp derives its parser and grammar from how the template writes a call.
const jinja = (call, check = "") =>
  `{% if tools %}<|tools|>{{ tools | tojson }}<|end|>{% endif %}${check}` +
  "{% for message in messages %}<|{{ message.role }}|>" +
  "{% if message.reasoning_content %}<think>{{ message.reasoning_content }}</think>{% endif %}{{ message.content or '' }}" +
  `{% for entry in message.tool_calls or [] %}{% set call = entry.function %}${call}{% endfor %}<|end|>{% endfor %}` +
  "{% if add_generation_prompt %}<|assistant|>{% endif %}";
const hermes = `<tool_call>\n{"name": "{{ call.name }}", "arguments": {{ call.arguments | tojson }}}\n</tool_call>`;
const parameter =
  "<parameter={{ key }}>\n{{ value if value is string else value | tojson }}{{ '\\n' }}</parameter>\n";
const alternating =
  "{% set seen = namespace(count=0) %}{% for message in messages %}" +
  "{% if message.role == 'user' or (message.role == 'assistant' and not message.tool_calls) %}" +
  "{% if (message.role == 'user') != (seen.count % 2 == 0) %}{{ raise_exception('Roles must alternate.') }}{% endif %}" +
  "{% set seen.count = seen.count + 1 %}{% endif %}{% endfor %}";
const llamaTemplates = {
  hermes: jinja(hermes),
  xml: jinja(
    `<tool_call>\n<function={{ call.name }}>\n{% for key, value in call.arguments | items %}${parameter}{% endfor %}</function>\n</tool_call>`,
  ),
  bare: jinja(`{"name": "{{ call.name }}", "parameters": {{ call.arguments | tojson }}}`),
  alternating: jinja(hermes, alternating), // Mistral's rule for roles, which counts neither calls nor results
};

// Ollama takes the text before a call in the template as the tag to look for, unless a built-in parser is named.
const go = (call) =>
  "{{ if .Tools }}<|tools|>{{ .Tools }}<|end|>{{ end }}{{ range .Messages }}<|{{ .Role }}|>{{ .Content }}" +
  `{{ if .ToolCalls }}{{ range .ToolCalls }}${call}{{ end }}{{ end }}<|end|>{{ end }}<|assistant|>`;
const ollamaFormats = {
  hermes: {
    template: go(
      `<tool_call>\n{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}\n</tool_call>`,
    ),
  },
  xml: { renderer: "qwen3-coder", parser: "qwen3-coder" },
  bare: { template: go(`{"name": "{{ .Function.Name }}", "parameters": {{ .Function.Arguments }}}`) },
  harmony: { template: go(""), parser: "harmony" },
};

async function start(program, readyPath, configure) {
  const probe = net.createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await new Promise((resolve) => probe.close(resolve));
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "playback-"));
  const { args, env } = configure(port, folder);
  const child = spawn(program, args, { env: { PATH: process.env.PATH, HOME: folder, ...env } });
  const closed = new Promise((resolve) => child.on("close", resolve));
  const kill = () => {
    child.kill();
    fs.rmSync(folder, { recursive: true, force: true });
  };
  process.once("exit", kill);
  const server = {
    url: `http://127.0.0.1:${port}`,
    log: "",
    async stop() {
      process.off("exit", kill);
      kill();
      await closed;
    },
  };
  const log = (text) => {
    server.log += text;
  };
  child.on("error", log);
  for (const stream of [child.stdout, child.stderr]) stream.on("data", log);
  for (let tries = 0; tries < 1200 && child.exitCode === null && child.signalCode === null; tries++) {
    if ((await fetch(server.url + readyPath).catch(() => undefined))?.ok) return server;
    await sleep(50);
  }
  await server.stop();
  throw new Error(`${program} did not start: ${server.log.slice(-500)}`);
}

/** A llama.cpp server whose model says `text`. */
export function startLlama(text, format = "hermes") {
  return start(programPath("llama-server"), "/health", (port, folder) => {
    const [model, template] = [path.join(folder, "playback.gguf"), path.join(folder, "chat.jinja")];
    fs.writeFileSync(model, playbackModel(piecesOf(text)));
    fs.writeFileSync(template, llamaTemplates[format]);
    const flags = `--host 127.0.0.1 --port ${port} --offline --jinja --no-webui --alias playback -t 1 -np 1 -c 8192`;
    return { args: [...flags.split(" "), "--model", model, "--chat-template-file", template] };
  });
}

/** An Ollama server. `await server.add(name, text, format)` makes a model that says `text`. */
export async function startOllama() {
  const server = await start(programPath("ollama"), "/api/version", (port, folder) => ({
    args: ["serve"],
    env: {
      OLLAMA_HOST: `127.0.0.1:${port}`,
      OLLAMA_MODELS: path.join(folder, "models"),
      OLLAMA_NO_CLOUD: "1",
    },
  }));
  const post = async (route, body) => {
    const response = await fetch(server.url + route, { method: "POST", body });
    if (!response.ok) throw new Error(`${route}: ${await response.text()}`);
  };
  server.add = async (model, text, format = "hermes") => {
    const bytes = playbackModel(piecesOf(text));
    const digest = `sha256:${createHash("sha256").update(bytes).digest("hex")}`;
    await post(`/api/blobs/${digest}`, bytes);
    const settings = {
      files: { "playback.gguf": digest },
      parameters: { num_thread: 1 },
      ...ollamaFormats[format],
    };
    await post("/api/create", JSON.stringify({ model, stream: false, ...settings }));
  };
  return server;
}
