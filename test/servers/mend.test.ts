import { describe, expect, test } from "vitest";
import { apis, GO, hermes, servers, step } from "./clients.js";

const CUT = '{"path": "/srv/cache/o';
/** For each API that takes arguments as text: a history that a crash left with cut ones, and no result. */
const BROKEN = {
  chat: [
    {
      role: "assistant",
      content: "",
      tool_calls: [{ id: "a", type: "function", function: { name: "remove", arguments: CUT } }],
    },
  ],
  responses: [{ type: "function_call", call_id: "a", name: "remove", arguments: CUT }],
  ollama: [
    { role: "assistant", content: "", tool_calls: [{ function: { name: "remove", arguments: CUT } }] },
  ],
};

describe.each(servers)("$name", ({ start, ways }) => {
  test("rejects a history with cut arguments, and takes it once mended", async () => {
    const server = await start(hermes('{"path": "/tmp/b"}'));
    for (const way of ways.filter(({ api, stream }) => api in BROKEN && !stream)) {
      const { adapter } = apis[way.api];
      const history = [GO, ...BROKEN[way.api], { role: "user", content: "Well?" }];
      const error = await step(server, way, { history }).catch((thrown) => thrown);
      expect(error.status ?? error.status_code, way.api).toBeOneOf([400, 500]);
      const { ran } = await step(server, way, { history: adapter.mend(history).messages });
      expect(ran, way.api).toEqual([{ path: "/tmp/b" }]);
    }
  });
});
