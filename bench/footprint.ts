import { execFileSync } from "node:child_process";
import { Ajv2020 } from "ajv/dist/2020.js";
import { createGate } from "../dist/index.js";
import { bundle, SIZE_TARGETS } from "../test/support/bundle.js";
import { jsonTools } from "../test/support/fixtures.js";
import { root } from "../test/support/snippets.js";
import { judged, printTable } from "./report.js";
import { median, timeOf } from "./timing.js";

const ROUNDS = 15;
const LOOP = 'export { createGate } from "toolgate"; export { chat } from "toolgate/openai"';

/** The median of each measure, taken in turns. */
async function inTurns(...measures) {
  const samples = measures.map(() => []);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, measure] of measures.entries()) samples[index].push(await measure());
  }
  return samples.map(median);
}

const importing = (name) => () => {
  const program = `const start = performance.now(); await import("${name}"); console.log(String(performance.now() - start));`;
  return Number(execFileSync(process.execPath, ["--input-type=module", "--eval", program], { cwd: root }));
};

/** Fresh copies each time, since both libraries cache by identity. */
const withTools = (build) => () => {
  const schemas = Object.values(jsonTools);
  const tools = Array.from({ length: 100 }, (_, index) => [
    `tool_${index}`,
    structuredClone(schemas[index % schemas.length]),
  ]);
  return timeOf(() => build(tools));
};

async function buildAndCallEach(tools) {
  const gate = createGate(Object.fromEntries(tools));
  for (const [name] of tools) await gate.check({ name, arguments: "{}" });
}

function compileWithAjv(tools) {
  const ajv = new Ajv2020({ strict: false, validateSchema: false, meta: false });
  for (const [, schema] of tools) ajv.compile(schema);
}

export async function footprint() {
  const [own, zod] = await inTurns(importing("toolgate"), importing("zod"));
  const [built, called, ajv] = await inTurns(
    withTools((tools) => createGate(Object.fromEntries(tools))),
    withTools(buildAndCallEach),
    withTools(compileWithAjv),
  );
  const ms = (time) => `${time.toFixed(1)} ms`;
  const kb = (bytes) => `${(bytes / 1000).toFixed(2)} KB`;
  const row = (Measure, figure, holds, Bound) => ({ Measure, toolgate: judged(figure, holds), Bound });
  printTable("Footprint", [
    ...SIZE_TARGETS.map(({ name, entry, bytes }) => {
      const { gzipped } = bundle(entry);
      return row(`${name}, minified and gzipped`, kb(gzipped), gzipped <= bytes, `${bytes / 1000} KB`);
    }),
    row("createGate and the Chat adapter, minified and gzipped", kb(bundle(LOOP).gzipped), true, "none"),
    row("Import in a new process", ms(own), own < zod, `zod: ${ms(zod)}`),
    row("Build a gate of 100 tools", ms(built), built < ajv, `ajv: ${ms(ajv)}`),
    row("The same, and a first call to each", ms(called), true, "none"),
  ]);
}
