import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { install, packInto, run } from "./npm.js";

const scratch = mkdtempSync(join(tmpdir(), "toolgate-peers-"));
let tarball = "";

beforeAll(() => {
  tarball = packInto(scratch);
});
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

const CORE = `const { createGate } = await import("toolgate");
  const { z } = await import("zod");
  const jsonSchema = { type: "object", properties: { command: { type: "string" } } };
  const gate = createGate({ run: { schema: z.object({ command: z.string() }), jsonSchema } });
  return ['{"command":"ls",}', '{"command":true}'].map((text) => gate.checkSync({ name: "run", arguments: text }).action).join();`;
const BARE_ZOD = `const { z } = await import("zod");
  return (await import("toolgate")).createGate({ run: z.object({ command: z.string() }) });`;
const AI_SDK =
  'return (await import("toolgate/ai-sdk")).gateAiSdk({ model: { specificationVersion: "v1" }, tools: {} });';
const AGENTS = `const { Agent } = await import("@openai/agents");
  return (await import("toolgate/openai-agents")).gateAgent(new Agent({ name: "a" }));`;
const LANGGRAPH =
  'return (await import("toolgate/langgraph")).gateGraph({ model: { bindTools() {} }, tools: [] });';
const LANGCHAIN = `const { createAgent, FakeToolCallingModel, tool } = await import("langchain");
  const { z } = await import("zod");
  const ran = [];
  const read = tool(({ paths }) => String(ran.push(paths)), { name: "read", schema: z.object({ paths: z.array(z.string()) }) });
  const toolCalls = [[{ id: "1", name: "read", args: { paths: [], dry: true } }], [{ id: "2", name: "read", args: { paths: "a" } }], []];
  const middleware = [(await import("toolgate/langchain")).gateMiddleware()];
  await createAgent({ model: new FakeToolCallingModel({ toolCalls }), tools: [read], middleware }).invoke({ messages: [{ role: "user", content: "go" }] });
  return JSON.stringify(ran);`;

// Each row: what the application has, and what each program then returns or throws.
test.each([
  [["zod@3.23.8"], [[BARE_ZOD, /Write the tool as .*zodToJsonSchema/]]],
  // Its own dependencies resolve to versions that do not load together, so only the install is tried.
  [["langchain@1.2.7", "zod@4.6.7"], []],
  [
    ["ai@4.3.6", "@langchain/core@0.3.80", "zod@3.25.76"],
    [
      [AI_SDK, /needs version 6 or 7/],
      [LANGGRAPH, /needs version 1 or later/],
    ],
  ],
  [
    ["ai@5.0.296", "@openai/agents@0.3.9", "zod@3.25.76"],
    [
      [AI_SDK, /^toolgate: gateAiSdk/],
      [AGENTS, /0\.20 or later/],
    ],
  ],
  ...["1.0.6", "1.5.19"].map((version) => [
    [`langchain@${version}`, "zod@4.6.7"],
    [[LANGCHAIN, /^\[\["a"\]\]$/]],
  ]),
])("installs beside %j, and each entry works or says what it needs", (packages, programs) => {
  const app = mkdtempSync(join(scratch, "app-"));
  writeFileSync(join(app, "package.json"), "{}");
  install(app, ...packages);
  install(app, tarball);
  for (const [program, expected] of [[CORE, /^run,refuse$/], ...programs]) {
    writeFileSync(
      join(app, "main.mjs"),
      `console.log(await (async () => { ${program} })().catch((error) => error.message));`,
    );
    expect(run(app, process.execPath, "main.mjs").trim()).toMatch(expected);
  }
});
