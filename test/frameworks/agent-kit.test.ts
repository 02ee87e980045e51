import { once } from "node:events";
import { createServer } from "node:http";
import { createAgent } from "@inngest/agent-kit";
import { InngestTestEngine } from "@inngest/test";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { Inngest } from "inngest";
import { gateLifecycle } from "toolgate/agent-kit";
import { describe, expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { tokenIn } from "../support/feedback.js";
import { loopback } from "../support/loopback.js";
import {
  CAP,
  CLOSED,
  converse,
  FORMATS,
  networkOf,
  responseOf,
  toolsFor,
  WAYS,
} from "./drivers/agent-kit.js";
import { READ_RAN, WHOLE_RAN } from "./scenarios.js";
import { CUT, call, READ, turnAt, turnsIn, WHOLE } from "./scripted.js";

describe.each(FORMATS.flatMap((format) => Object.keys(WAYS).map((way) => ({ ...format, way }))))(
  "$name, $way",
  (format) => {
    const { wire } = format;
    const playing = (script, more?) => converse(format, WAYS[format.way], script, more);
    const cutTurn = { calls: [READ, CLOSED], reason: wire.reasons.cut };

    test("with good calls, the requests and results are those of the bare framework, also when observing", async () => {
      const script = [{ calls: [READ, WHOLE] }, { calls: [WHOLE] }];
      const bare = await playing(script, { isBare: true });
      expect(bare.ran).toEqual([READ_RAN, WHOLE_RAN, WHOLE_RAN]);
      expect(await playing(script)).toEqual(bare);
      const actions = [];
      const options = { mode: "observe", onRound: ({ action }) => actions.push(action) };
      const bad = [{ calls: [call("run", '{"dry":true}')] }];
      expect(await playing(bad, { options })).toEqual(await playing(bad, { isBare: true }));
      expect(actions[0]).toBe("retry");
    });

    test.each([
      ["its reason", cutTurn],
      ["its token count", { calls: [READ, call("run", '{"command":"rm -rf /srv"}')], tokens: CAP }],
    ])("a call that is cut, by %s, gets feedback, and its sibling runs once", async (_, first) => {
      const { ran, requests } = await playing([first, { calls: [READ, WHOLE] }]);
      expect(ran).toEqual([READ_RAN, WHOLE_RAN]);
      expect(JSON.stringify(requests[1])).toMatch(/This call was fine.*it was cut off/);
      expect(JSON.stringify(requests)).not.toContain("toolgate");
    });

    test("a handler gets its schema's output, and the history keeps what the model said", async () => {
      const { ran, requests } = await playing([
        { calls: [call("shout", '{"Word":"hey"}'), call("read", '{"paths":"a.txt"}')] },
      ]);
      expect(ran).toEqual([["shout", { word: "hey!" }], READ_RAN]);
      expect(JSON.stringify(requests[1])).toMatch(/word\\?":\\?"hey\\?"/);
    });

    test("three failed rounds stop, with the notice as the text", async () => {
      const { ran, requests, text } = await playing(Array(5).fill(cutTurn));
      expect([ran, requests.length, text]).toEqual([[], 3, expect.stringContaining("3 times in a row")]);
    });

    test("an unknown tool and a malformed turn are asked for again", async () => {
      const malformed = { calls: [], reason: wire.reasons.malformed ?? "tool_calls" };
      expect((await playing([{ calls: [call("reed", "{}")] }, malformed, { calls: [WHOLE] }])).ran).toEqual([
        WHOLE_RAN,
      ]);
    });
  },
);

describe("OpenAI's format", () => {
  const [format] = FORMATS;
  const playing = (script, more?) => converse(format, WAYS["in a network"], script, more);

  test("raw control characters and invalid escapes are recovered, and an ambiguous call is refused", async () => {
    const texts = [String.raw`{"command":"dir C:\Users\new"}`, '{"command":"grep \\d+\nls"}'];
    const { ran, requests } = await playing(texts.map((text) => ({ calls: [call("run", text)] })));
    expect(ran).toEqual([["run", { command: "grep \\d+\nls" }]]);
    expect(turnsIn(requests[1].messages).flat()[0].output).toContain("more than one way");
  });

  test("a server's parse error is a failed round, and a value can be confirmed", async () => {
    const command = "echo </tool_call>";
    const sending = (more) => ({ calls: [call("run", JSON.stringify({ command, ...more }))] });
    const _confirm = tokenIn(
      JSON.parse((await playing([sending({})])).requests[1].messages.at(-1).content).error,
    );
    const { ran, requests } = await playing([
      { error: { message: "Failed to parse input at pos 1" } },
      sending({}),
      sending({ _confirm }),
    ]);
    expect(ran).toEqual([["run", { command }]]);
    expect(requests.map(({ tools }) => JSON.stringify(tools).includes("_confirm"))).toEqual([
      false,
      false,
      true,
      false,
    ]);
  });

  test("siblings may run, and the application's own hooks do", async () => {
    const heard = [];
    const lifecycle = {
      onStart: ({ prompt, history }) => heard.push("start") && { prompt, history, stop: false },
      onResponse: ({ result }) => heard.push("response") && result,
      onFinish: ({ result }) => heard.push(result.toolCalls.length) && result,
    };
    const { ran, requests } = await playing([{ calls: [CUT, READ] }], {
      options: { siblings: "run", lifecycle },
    });
    expect([ran, heard]).toEqual([[READ_RAN], ["start", "response", "response", 0]]);
    expect(
      turnsIn(requests[1].messages)
        .flat()
        .map(({ output }) => output),
    ).toEqual([expect.stringContaining("cut off"), '{"data":"read done"}']);
  });

  test("an MCP tool is described, and gets its schema applied", async () => {
    const called = [];
    const inputSchema = { type: "object", properties: { n: { type: "integer" } }, required: ["n"] };
    const http = createServer(async (request, response) => {
      const server = new Server({ name: "test", version: "1" }, { capabilities: { tools: {} } });
      server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: [{ name: "count", inputSchema }] }));
      server.setRequestHandler(
        CallToolRequestSchema,
        ({ params }) => called.push(params.arguments) && { content: [] },
      );
      const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
      await server.connect(transport);
      await transport.handleRequest(request, response);
    });
    await once(http.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => http.close().closeAllConnections());
    const mcpServers = [
      {
        name: "mcp",
        transport: { type: "streamable-http", url: `http://127.0.0.1:${http.address().port}/` },
      },
    ];
    const { requests } = await playing(
      ['{"n":"x"}', '{"n":"2"}'].map((text) => ({ calls: [call("mcp-count", text)] })),
      { mcpServers },
    );
    expect([called, requests[0].tools.at(-1).function.parameters]).toEqual([[{ n: 2 }], inputSchema]);
  });
});

test.each(FORMATS)(
  "$name, inside a step: each replay gives the same verdicts, and a function gets its schema's output",
  async ({ wire, modelAt }) => {
    const unused = await loopback(() => Promise.reject(new Error("The test engine needs no server.")));
    const inngest = new Inngest({ id: "app", isDev: true, baseUrl: unused.url, eventKey: "dummy" });
    const count = inngest.createFunction({ id: "count", triggers: [{ event: "count" }] }, () => "counted");
    const script = [
      { calls: [CLOSED], reason: wire.reasons.cut },
      { calls: [call("app-count", '{"n":"2"}')] },
    ];
    const [replays, invoked] = [[], []];
    const agentFunction = inngest.createFunction(
      { id: "agent", triggers: [{ event: "asked" }] },
      async () => {
        const actions = [];
        replays.push(actions);
        const schemas = { "app-count": z.object({ n: z.number().transform((n) => n * 10) }) };
        const lifecycle = gateLifecycle({ schemas, onRound: ({ action }) => actions.push(action) });
        const agent = createAgent({
          name: "agent",
          system: "Help.",
          model: modelAt(unused.url),
          tools: [...toolsFor([]), count],
          lifecycle,
        });
        await networkOf(agent).run("go");
      },
    );
    // The test engine has no gateway and no other functions, so these two steps are played by plain ones.
    const transformCtx = (context) => {
      let turns = 0;
      const infer = (id) => {
        const turn = turnAt(script, turns++, wire);
        return context.step.run(id, () => responseOf(wire, turn));
      };
      const invoke = (id, { data }) => context.step.run(id, () => invoked.push(data));
      return { ...context, step: { ...context.step, invoke, ai: { infer } } };
    };
    const { error } = await new InngestTestEngine({ function: agentFunction, transformCtx }).execute();
    expect([error, invoked, unused.requests]).toEqual([undefined, [{ n: 20 }], []]);
    const whole = ["retry", "run", "done"];
    expect([replays.length > 3, replays.at(-1)]).toEqual([true, whole]);
    for (const actions of replays) expect(actions).toEqual(whole.slice(0, actions.length));
  },
);
