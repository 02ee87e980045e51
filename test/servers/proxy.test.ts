import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { chat } from "toolgate/openai";
import { describe, expect, test } from "vitest";
import { proxyTo } from "../cli/run.js";
import { GO, grammarBreaker, hermes, servers } from "./clients.js";
import { programPath } from "./programs.js";

const parameters = { type: "object", properties: { paths: { type: "array", items: { type: "string" } } } };
const REMOVE = { type: "function", function: { name: "remove", parameters } };
const REQUEST = { model: "playback", messages: [GO], tools: [REMOVE], max_tokens: 400 };

/** For each request, what Python's `openai` gets whole and streamed. */
async function askPython(url, ...requests) {
  const { stdout } = await promisify(execFile)(
    programPath("python"),
    [fileURLToPath(new URL("client.py", import.meta.url)), JSON.stringify(requests)],
    { env: { OPENAI_BASE_URL: url, OPENAI_API_KEY: "dummy" } },
  );
  return JSON.parse(stdout);
}
const bothWays = (seen) => [seen, seen];

describe.each(servers)("Python's openai, through the proxy to $name", ({ start }) => {
  test("gets a good call, and never a cut one", async () => {
    const server = await start(hermes('{"paths": ["/srv/cache/old"]}'));
    const proxy = await proxyTo(`${server.url}/v1`);
    expect(await askPython(proxy.url, REQUEST, { ...REQUEST, max_tokens: 15 })).toEqual([
      bothWays({ content: "", calls: [{ paths: ["/srv/cache/old"] }] }),
      bothWays({ content: expect.stringContaining("cut off"), calls: [] }),
    ]);
    expect((await proxy.stop()).stderr).toMatch(/Checked 8 model turns.*0 repaired.*2 stops/);
  });

  test("gets a repaired call, which the server alone gives as the model wrote it", async () => {
    const server = await start(hermes('{"paths": "/srv/cache/old"}'));
    const proxy = await proxyTo(`${server.url}/v1`);
    const request = { ...REQUEST, tools: [REMOVE, ...grammarBreaker(chat)] };
    const calling = (paths) => [bothWays({ content: "", calls: [{ paths }] })];
    expect(await askPython(`${server.url}/v1`, request)).toEqual(calling("/srv/cache/old"));
    expect(await askPython(proxy.url, request)).toEqual(calling(["/srv/cache/old"]));
  });
});
