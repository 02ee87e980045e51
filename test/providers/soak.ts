// Takes many steps under one signal, in a process of its own, to see by how many bytes the heap grows.
import { execFile } from "node:child_process";
import { setImmediate } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { createGate } from "toolgate";
import { chat } from "toolgate/openai";

const program = fileURLToPath(import.meta.url);

export async function heapGrowth(load) {
  const args = ["--expose-gc", "--import=tsx", program, JSON.stringify(load)];
  return Number.parseInt((await promisify(execFile)(process.execPath, args)).stdout, 10);
}

async function soak({ steps, stepsInRun }) {
  const gate = createGate({ run: { type: "object", properties: {} } });
  const shared = new AbortController();
  let count = 0;

  function send() {
    const tool_calls = [{ index: 0, id: `call_${count}`, function: { name: "run", arguments: "{}" } }];
    return [{ choices: [{ delta: { tool_calls }, finish_reason: "tool_calls" }] }];
  }
  // MCP's client leaves such a listener.
  function handler(_, { signal }) {
    const result = Array(250).fill(count);
    signal.addEventListener("abort", () => result);
    return result;
  }
  async function heap() {
    for (let pass = 0; pass < 3; pass++) await setImmediate(gc());
    return process.memoryUsage().heapUsed;
  }

  const WARM_UP = 100;
  let before = 0;
  for (;;) {
    let messages = [];
    const options = { signal: shared.signal, maxSteps: Infinity };
    for await (const { run } of chat.steps(gate, (tools) => ({ messages, tools }), send, options)) {
      messages = await run(handler);
      if (++count === WARM_UP) before = await heap();
      if (count === WARM_UP + steps) return (await heap()) - before;
      if (count % stepsInRun === 0) break;
    }
  }
}

if (process.argv[1] === program) console.log(await soak(JSON.parse(process.argv[2])));
