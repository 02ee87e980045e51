// Sends many requests through gateFetch in a process of its own, to see by how many bytes the heap grows.
import { execFile } from "node:child_process";
import { setImmediate } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { gateFetch } from "toolgate/fetch";

const program = fileURLToPath(import.meta.url);

export async function heapGrowth(load) {
  const args = ["--expose-gc", "--import=tsx", program, JSON.stringify(load)];
  return Number.parseInt((await promisify(execFile)(process.execPath, args)).stdout, 10);
}

async function soak({ requests, stream, sharesSignal, isUnread, hasNewSchemas }) {
  const tool_calls = [{ index: 0, id: "c", type: "function", function: { name: "run", arguments: "{}" } }];
  const choice = { index: 0, [stream ? "delta" : "message"]: { tool_calls }, finish_reason: "tool_calls" };
  const json = JSON.stringify({ id: "1", choices: [choice] });
  const headers = { "content-type": stream ? "text/event-stream" : "application/json" };
  const gated = gateFetch({
    fetch: async () => new Response(stream ? `data: ${json}\n\ndata: [DONE]\n\n` : json, { headers }),
  });
  const shared = new AbortController();
  let sent = 0;

  async function heapAfter(count) {
    while (sent++ < count) {
      const parameters = {
        type: "object",
        properties: { [`key_${hasNewSchemas ? sent : 0}`]: { type: "string" } },
      };
      const body = JSON.stringify({
        messages: [],
        tools: [{ type: "function", function: { name: "run", parameters } }],
        stream,
      });
      const signal = sharesSignal ? shared.signal : undefined;
      const response = await gated("http://127.0.0.1:9/chat/completions", { method: "POST", body, signal });
      if (!isUnread && !(await response.text()).includes('"run"')) throw new Error("The call did not pass.");
    }
    for (let pass = 0; pass < 3; pass++) await setImmediate(gc());
    return process.memoryUsage().heapUsed;
  }

  const before = await heapAfter(100);
  const growth = (await heapAfter(requests + 100)) - before;
  // The signal must outlive the measurement.
  shared.abort();
  return growth;
}

if (process.argv[1] === program) console.log(await soak(JSON.parse(process.argv[2])));
