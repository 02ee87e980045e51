import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { buildSync } from "esbuild";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { cases, jsonTools } from "../support/fixtures.js";
import { node24 } from "../support/node-24.js";
import { root } from "../support/snippets.js";

// Each is published on npm by its own makers.
const RUNTIMES = { bun: "1.5.0", deno: "2.9.6", workerd: "1.20261211.1" };
const WORKERD_CONFIG = `using Workerd = import "/workerd/workerd.capnp";
const config :Workerd.Config = (services = [(name = "main", worker = (
  modules = [(name = "worker", esModule = embed "worker.js")], compatibilityDate = "2026-01-01"
))]);`;

const app = mkdtempSync(join(tmpdir(), "toolgate-runtimes-"));
const env = { ...process.env, DENO_NO_UPDATE_CHECK: "1", DO_NOT_TRACK: "1", NO_COLOR: "1" };
const run = (command, ...args) =>
  execFileSync(command, args, { cwd: app, env, encoding: "utf8", stdio: "pipe" });
const bin = (name) => join(app, "node_modules/.bin", name);
const write = (name, text) => writeFileSync(join(app, name), text);
let expected = {};

beforeAll(() => {
  const tarball = run("npm", "pack", "--silent", root).trim();
  const dependencies = { ...RUNTIMES, toolgate: `file:${tarball}`, zod: manifest.devDependencies.zod };
  const allowScripts = { bun: true, deno: true, workerd: true };
  write("package.json", JSON.stringify({ type: "module", dependencies, allowScripts }));
  run("npm", "install", "--no-audit", "--no-fund");
  copyFileSync(join(root, "test/runtimes/program.js"), join(app, "program.js"));
  write(
    "fixtures.js",
    `export const { cases, jsonTools } = JSON.parse(${JSON.stringify(JSON.stringify({ cases, jsonTools }))});`,
  );
  write("main.js", 'import { observe } from "./program.js"; console.log(await observe());');
  expected = JSON.parse(run(process.execPath, "main.js"));
});
afterAll(() => rmSync(app, { recursive: true, force: true, maxRetries: 5 }));

test("this Node, which the others are compared with, gets the cases right", () => {
  for (const [index, one] of cases.entries()) {
    if (one.expect === "run") expect(expected.verdicts[index].args, one.name).toEqual(one.intended);
  }
  expect(expected.reply.at(-1)).toEqual({ role: "tool", tool_call_id: "1", content: '["a.txt"]' });
  expect(expected.fetched).toContain(JSON.stringify('{"paths":["a.txt"]}'));
  expect(expected.cyclic).toBe("too-large");
});

test("Node 24", () => {
  const node = node24(app);
  expect(run(node, "--version")).toMatch(/^v24\./);
  expect(JSON.parse(run(node, "main.js"))).toEqual(expected);
});

test("Bun", () => {
  expect(JSON.parse(run(bin("bun"), "main.js"))).toEqual(expected);
});

test("Deno, with no permissions", () => {
  expect(JSON.parse(run(bin("deno"), "run", "--no-prompt", "main.js"))).toEqual(expected);
});

test("workerd, with no Node compatibility", () => {
  const contents = `import { observe } from "./program.js";
    export default { async test() { console.log(await observe()); } };`;
  buildSync({
    stdin: { contents, resolveDir: app },
    bundle: true,
    format: "esm",
    platform: "browser",
    outfile: join(app, "worker.js"),
  });
  write("config.capnp", WORKERD_CONFIG);
  expect(JSON.parse(run(bin("workerd"), "test", "config.capnp"))).toEqual(expected);
});

test("headless Chromium, under a content security policy that bans eval", async () => {
  const contents = `import { observe } from "./program.js";
    const evalError = await Promise.resolve().then(() => new Function("")).catch((error) => error.name);
    const observed = await observe().then(JSON.parse, String);
    await fetch("/", { method: "POST", body: JSON.stringify({ evalError, observed }) });`;
  const [script] = buildSync({
    stdin: { contents, resolveDir: app },
    bundle: true,
    format: "esm",
    platform: "browser",
    write: false,
  }).outputFiles;

  const server = createServer(async (request, response) => {
    if (request.method === "POST") server.emit("report", await json(request));
    const isScript = request.url === "/main.js";
    response.writeHead(200, {
      "content-type": isScript ? "text/javascript" : "text/html",
      "content-security-policy": "default-src 'self'",
    });
    response.end(isScript ? script.text : '<script type="module" src="/main.js"></script>');
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const flags = [
    "--headless",
    // The sandbox cannot start as root, as in a container. The browser can reach only this server.
    "--no-sandbox",
    "--disable-background-networking",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--remote-debugging-port=0",
    `--user-data-dir=${join(app, "chromium")}`,
  ];
  const browser = spawn(
    process.env.CHROMIUM ?? "chromium",
    [...flags, `http://127.0.0.1:${server.address().port}/`],
    { stdio: "ignore", detached: true },
  );
  const exited = once(browser, "exit");
  onTestFinished(async () => {
    // Its helper processes would go on writing to the folder that is about to be removed.
    if (browser.pid) process.kill(-browser.pid, "SIGKILL");
    server.close();
    await exited.catch(() => {});
  });
  const failed = exited.then(() => Promise.reject(new Error("Chromium ended before the page reported.")));
  const [report] = await Promise.race([once(server, "report"), failed]);
  expect(report).toEqual({ evalError: "EvalError", observed: expected });
});
