// The example's terminal agent, with one display, on three APIs of real servers.
import { expect, test } from "vitest";
import { start as startAgent } from "../support/example.js";
import { loopback } from "../support/loopback.js";
import { hermes, relay, servers } from "./clients.js";

test.each(servers)(
  "$name: it streams, shows each result, and switches to read-only tools",
  async ({ start, ways }) => {
    const reading = await start(`Let me look. ${hermes('{"paths": ["srv/app.conf"]}', "read_files")}`);
    const deleting = await start(hermes('{"path": "srv"}', "delete_path"));
    const answering = await start("The port is 8080.");
    for (const api of ["chat", "messages", "ollama"].filter((name) => ways.some((way) => way.api === name))) {
      // A server drops a call to a tool that the request lacks. This one is told of them all, like a server that does not look.
      const lax = await relay(reading, deleting, deleting, answering);
      const server = await loopback(async (body, index, path) => {
        const sent = JSON.stringify({ ...body, tools: index === 2 ? server.requests[0].tools : body.tools });
        const response = await fetch(lax.url + path, { method: "POST", body: sent });
        return { type: response.headers.get("content-type"), chunks: [await response.text()] };
      });
      const url = api === "chat" ? `${server.url}/v1` : server.url;
      const output = await startAgent(
        ["--api", api, "--base-url", url, "--model", "playback", "--max-tokens", "400"],
        "r\n",
      );
      expect(output, api).toMatch(
        new RegExp(
          [
            "model    > Let me look.",
            "ran      read_files .*port = 8080",
            "failed   delete_path .*you may only read",
            "refused  delete_path \\(tool-not-allowed\\)",
            "model    > The port is 8080.",
            "Files at the end: notes.txt, srv.app.conf",
          ].join(".*"),
          "s",
        ),
      );
      expect(server.requests.map(({ tools }) => tools.length)).toEqual([4, 4, 2, 2]);
    }
  },
);
