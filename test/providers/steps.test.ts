// Each thing that a hand-written loop can forget, through each real SDK.
import { getEventListeners } from "node:events";
import { setTimeout } from "node:timers/promises";
import { messages } from "toolgate/anthropic";
import { chat, responses } from "toolgate/openai";
import { describe, expect, test, vi } from "vitest";
import { tokenIn } from "../support/feedback.js";
import { jsonBody, loopback, serverSentEvents } from "../support/loopback.js";
import { CAP, gate } from "./exchange.js";
import { call, loopOn, UNKNOWN } from "./loop.js";
import { heapGrowth } from "./soak.js";
import { chatWire, openaiClient } from "./wires/chat.js";
import { wireModes, wires } from "./wires/index.js";
import { anthropicClient, blockEvents, messageEnd, messageStart, messagesWire } from "./wires/messages.js";
import { requests } from "./wires/requests.js";
import { responsesWire } from "./wires/responses.js";

describe.each(wireModes)("$name, $mode", ({ wire, mode }) => {
  const looping = (script, settings?) => loopOn(wire, mode, script, settings);

  test("runs a call, sends its result, and ends at the answer", async () => {
    const { finish, ran, server } = await looping([{ calls: [call("ls")] }]);
    expect([await finish(), ran]).toEqual([["run", "done"], ["ls"]]);
    expect(wire.accept(server.requests[1])).toMatchObject([{ args: { command: "ls" }, output: "done" }]);
  });

  test("takes the cap from the request, and counts failed rounds until it stops", async () => {
    const closed = (id) => ({ calls: [call("rm -rf /srv", id)], tokens: CAP });
    const { finish, ran, rounds } = await looping(["a", "b", "c"].map(closed));
    expect([await finish(), ran]).toEqual([["retry", "retry", "stop"], []]);
    expect(rounds[2].notice).toContain(`${CAP} tokens`);
  });

  test.runIf(wire.name !== "ollama")("takes the tool choice from the request", async () => {
    const fields = requests[wire.name]("http://127.0.0.1", false).choosing("read", gate);
    const { finish, ran, rounds } = await looping([{ calls: [call("ls")] }], { fields });
    await finish();
    expect([ran, rounds[0].calls[0].error.code]).toEqual([[], "tool-not-allowed"]);
  });

  test("mends the history on the way out, and leaves the caller's array alone", async () => {
    const crashed = await looping([{ calls: [call("deploy")] }]);
    for await (const step of crashed.steps) {
      crashed.history.push(...(await step.run(() => "done")).slice(0, -1));
      break;
    }
    const history = Object.freeze(crashed.history);
    const { steps, server } = await looping([], { history });
    await steps.next();
    expect(wire.accept(server.requests[0])[0].output).toContain("may have run");
  });

  test("one signal stops the calls that have not started, and makes no further request", async () => {
    const person = new AbortController();
    const script = [{ calls: [call("build"), call("deploy", "call_2")] }];
    const { finish, ran, rounds, server } = await looping(script, { options: { signal: person.signal } });
    const actions = await finish((_, { signal }) => {
      person.abort();
      expect(signal.aborted).toBe(true);
    });
    expect([actions, ran, server.requests.length]).toEqual([["run", "done"], ["build"], 1]);
    expect(rounds[1]).toEqual({ action: "done", calls: [], complete: false, failedRounds: 0 });
  });

  test("the same signal ends a request that hangs", async () => {
    const person = new AbortController();
    const hanging = () => {
      setTimeout(30).then(() => person.abort());
      return { calls: [call("deploy")], hangs: true };
    };
    const { finish, ran, server } = await looping([hanging], { options: { signal: person.signal } });
    expect([await finish(), ran]).toEqual([["done"], []]);
    // Ollama's client has no way to abort a whole request.
    if (wire.name !== "ollama" || mode === "streamed") await server.closed[0];
  });

  test("return() closes a request that hangs", async () => {
    const { steps, server } = await looping([{ calls: [call("deploy")], hangs: true }]);
    const waiting = steps.next();
    await vi.waitFor(() => expect(server.requests).toHaveLength(1));
    await steps.return();
    expect((await waiting).done).toBe(true);
    if (wire.name !== "ollama" || mode === "streamed") await server.closed[0];
  });

  test.runIf(mode === "streamed")("stops a lost stream, and closes its request", async () => {
    const { finish, server } = await looping([{ calls: [UNKNOWN, call("ls", "call_2")], hangs: true }]);
    expect(await finish()).toEqual(["retry", "done"]);
    await server.closed[0];
  });

  test.runIf(mode === "streamed")("closes the request when a callback throws", async () => {
    const options = { onEvent: () => Promise.reject(new Error("no screen")) };
    const { finish, server } = await looping([{ calls: [call("ls")], hangs: true }], { options });
    await expect(finish()).rejects.toThrow("no screen");
    await server.closed[0];
  });

  test("advertises _confirm from an offer until it is answered", async () => {
    const command = "echo </tool_call>";
    const confirming = (body) => ({
      calls: [call(command, "call_2", { _confirm: tokenIn(wire.accept(body)[0].output) })],
    });
    const { finish, ran, server } = await looping([{ calls: [call(command)] }, confirming]);
    expect([await finish(), ran]).toEqual([["retry", "run", "done"], [command]]);
    const counts = server.requests.map(
      ({ tools, toolConfig }) => JSON.stringify(tools ?? toolConfig).split("_confirm").length - 1,
    );
    expect(counts).toEqual([0, 1, 0]);
  });
});

describe("any adapter", () => {
  const looping = (script, settings?) => loopOn(chatWire, "whole", script, settings);
  const failure = (status, message) => ({ ...jsonBody({ error: { message } }), status });
  const LS = { calls: [call("ls")] };

  test("a server's parse error is a failed round, and any other error is thrown as it came", async () => {
    const { finish, rounds } = await looping([
      failure(500, "Failed to parse input at pos 3"),
      failure(401, "No."),
    ]);
    await expect(finish()).rejects.toMatchObject({ status: 401 });
    expect(rounds).toMatchObject([{ action: "retry", code: "malformed-call" }]);
  });

  test("a step that was not run, or whose messages were not appended, sends nothing more", async () => {
    for (const [runs, advice] of [
      [false, /step was not run/],
      [true, /history has not changed/],
    ]) {
      const { steps, server } = await looping([LS]);
      const { value: step } = await steps.next();
      if (runs) await step.run(() => "done");
      await expect(steps.next()).rejects.toSatisfy(
        (error) => error instanceof TypeError && advice.test(error.message),
      );
      expect(server.requests).toHaveLength(1);
    }
  });

  test("iterating again after an error is an error", async () => {
    const { finish } = await looping([failure(401, "No.")]);
    await expect(finish()).rejects.toMatchObject({ status: 401 });
    await expect(finish()).rejects.toMatchObject({ name: "TypeError", cause: { status: 401 } });
  });

  test("a listener that a handler leaves on its signal is tied to nothing once the step has run", async () => {
    const server = new AbortController();
    const { finish } = await looping([LS], { options: { signal: server.signal } });
    const listener = vi.fn();
    await finish((_, { signal }) => signal.addEventListener("abort", listener));
    expect(getEventListeners(server.signal, "abort")).toEqual([]);
    server.abort();
    expect(listener).not.toHaveBeenCalled();
  });

  test.each([
    ["the same objects", (history) => history.slice(-2)],
    ["copies", (history) => structuredClone(history.slice(-2))],
  ])("polling with a window of %s is no mistake, until a reply is left out", async (_, window) => {
    const script = [LS, LS, LS, LS, { calls: [call("pwd", "call_2")] }];
    const { url } = await loopback((_, index) => chatWire.whole({ reason: "tool_calls", ...script[index] }));
    const { build, send } = requests.chat(url, false);
    const history = [chatWire.user("Go.")];
    let count = 0;
    const polling = async () => {
      for await (const { run } of chat.steps(gate, (tools) => build(window(history), tools), send)) {
        const reply = await run(() => "pending");
        if (++count < 5) history.push(...reply);
      }
    };
    await expect(polling()).rejects.toThrow("history has not changed");
    expect(count).toBe(5);
  });

  test("the results of handlers that leave listeners are freed", async () => {
    expect(await heapGrowth({ steps: 3000, stepsInRun: 10 })).toBeLessThan(2_000_000);
  }, 60_000);

  test.each([
    ["streamed", "onText"],
    ["streamed", "onEvent"],
    ["streamed", "onPreview"],
    ["whole", "onText"],
    ["whole", "the gate's function"],
  ])("%s: a cancel does not wait for %s", async (mode, name) => {
    const person = new AbortController();
    const stuck = () => new Promise(() => setTimeout(5).then(() => person.abort()));
    const { signal } = person;
    const settings = name.startsWith("on")
      ? { options: { signal, [name]: stuck } }
      : { options: { signal }, using: stuck };
    const { finish, ran, rounds } = await loopOn(chatWire, mode, [{ ...LS, text: "Look." }], settings);
    await finish();
    expect([ran, rounds.at(-1)]).toMatchObject([[], { action: "done", complete: false }]);
  });

  test("a step runs once", async () => {
    const { value: step } = await (await looping([LS])).steps.next();
    let count = 0;
    await step.run(() => count++);
    await expect(step.run(() => count++)).rejects.toThrow("runs once");
    expect(count).toBe(1);
  });

  test("it throws past maxSteps, goes on from failedRounds, and knows its options", async () => {
    const endless = await looping([LS, LS, LS], { options: { maxSteps: 2 } });
    await expect(endless.finish()).rejects.toMatchObject({
      code: "max-steps",
      message: expect.stringContaining("did not finish in 2 steps"),
    });
    expect(endless.server.requests).toHaveLength(2);
    expect(await (await looping([{ calls: [UNKNOWN] }], { options: { failedRounds: 2 } })).finish()).toEqual([
      "stop",
    ]);
    await expect(looping([], { options: { maxStep: 2 } })).rejects.toThrow('"maxStep" must be one of');
  });

  test.each(["break", "throw"])("a %s in the loop's body aborts a run that is still going", async (way) => {
    const { steps } = await looping([{ calls: [call("build"), call("deploy", "call_2")] }]);
    const started = [];
    let running: Promise<object[]>;
    const leaving = async () => {
      for await (const step of steps) {
        running = step.run(
          ({ command }, { signal }) => started.push(command) && setTimeout(60_000, "", { signal }),
        );
        await setTimeout(5);
        if (way === "throw") throw new Error("no screen");
        break;
      }
    };
    await leaving().catch(() => {});
    expect([(await running).at(-1).content, started]).toEqual([
      expect.stringContaining("cancelled"),
      ["build"],
    ]);
  });

  test("a checkpoint tells of a denial too, and one that throws keeps its handler from starting", async () => {
    const { finish, ran } = await looping([{ calls: ["a", "b", "c"].map((id) => call(id, id)) }]);
    const saved = [];
    const checkpoint = (own) =>
      saved.push(own.slice(1).map(({ content }) => content)) > 1 && Promise.reject(new Error("disk full"));
    const approve = ({ id }) => id !== "a";
    await expect(finish(undefined, { checkpoint, approve })).rejects.toThrow("disk full");
    expect(ran).toEqual(["b"]);
    expect(saved[0]).toEqual(
      [/not approved/, /may have run/, /before it started/].map((words) => expect.stringMatching(words)),
    );
  });
});

test("a streamed Chat request asks for usage, unless it has options of its own", async () => {
  const sentWith = async (fields) => {
    const { finish, server } = await loopOn(chatWire, "streamed", [], { fields });
    await finish();
    return server.requests[0].stream_options;
  };
  expect(await sentWith({})).toEqual({ include_usage: true });
  expect(await sentWith({ stream_options: { include_usage: false } })).toEqual({ include_usage: false });
  expect(await sentWith({ max_tokens: undefined })).toEqual({ include_usage: true });
});

describe("Messages", () => {
  test("goes on after pause_turn, in the same container and with no notice", async () => {
    const paused = jsonBody({
      content: [{ type: "text", text: "Wait." }],
      stop_reason: "pause_turn",
      container: { id: "box" },
    });
    const { finish, rounds, server } = await loopOn(messagesWire, "whole", [paused]);
    expect([await finish(), rounds[0].notice, server.requests[1].container]).toEqual([
      ["done", "done"],
      undefined,
      "box",
    ]);
  });

  test("leaves Claude's tools alone after an offer", async () => {
    const fields = { model: "claude-next" };
    const { finish, server } = await loopOn(messagesWire, "whole", [{ calls: [call("echo </tool_call>")] }], {
      fields,
    });
    await finish();
    expect(server.requests[1].tools).toEqual(server.requests[0].tools);
  });

  test("reads on past a bad call where a fallback model may follow", async () => {
    const use = (index, name) =>
      blockEvents(index, { type: "tool_use", id: `call_${index}`, name, input: { command: "ls" } });
    const events = [
      messageStart,
      ...use(0, "nothing"),
      ...blockEvents(1, { type: "fallback" }),
      ...use(2, "run"),
      ...messageEnd("tool_use"),
    ];
    const { url } = await loopback(() => serverSentEvents(events, ({ type }) => type));
    const steps = messages.steps(
      gate,
      (tools) => ({
        model: "a",
        fallbacks: [{ model: "b" }],
        max_tokens: CAP,
        messages: [],
        tools,
        stream: true,
      }),
      (request) => anthropicClient(url).beta.messages.create(request),
    );
    expect((await steps.next()).value.round.action).toBe("run");
  });
});

describe("Responses", () => {
  test("goes on after a call that the application answers itself", async () => {
    const shell = { type: "shell_call", call_id: "s1", status: "completed", action: { commands: ["ls"] } };
    const { steps, history, server } = await loopOn(responsesWire, "whole", [
      jsonBody({ status: "completed", output: [shell] }),
    ]);
    const answer = { type: "shell_call_output", call_id: "s1", output: [] };
    for await (const step of steps)
      history.push(...(await step.run({})), ...step.turn.otherCalls.map(() => answer));
    expect(server.requests[1].input.slice(1)).toEqual([shell, answer]);
  });

  test.each([
    [{ type: "shell_call", call_id: "s1", action: { commands: ["ls"] } }, {}],
    [{ type: "computer_call", call_id: "c1", action: { type: "screenshot" } }, {}],
    [{ type: "computer_call", call_id: "c1", action: { type: "screenshot" } }, { conversation: "c" }],
  ])("a call that the application does not answer is its mistake: %j, %j", async (item, fields) => {
    const script = [jsonBody({ id: "resp_1", status: "completed", output: [item] })];
    const { finish, server } = await loopOn(responsesWire, "whole", script, { fields });
    await expect(finish()).rejects.toMatchObject({
      name: "TypeError",
      message: expect.stringContaining("otherCalls"),
    });
    expect(server.requests).toHaveLength(1);
  });

  const listing = (text) => ({ type: "function_call", call_id: "f1", name: "run", arguments: text });
  const CUT = { status: "incomplete", incomplete_details: { reason: "max_output_tokens" } };
  test.each([
    ["that is cut", "incomplete", [], {}, ["done"]],
    ["in a turn that is cut", undefined, [], CUT, ["done"]],
    ["that is cut after a whole call", "incomplete", [listing('{"command":"ls"}')], CUT, ["retry", "done"]],
    ["beside a bad call", "completed", [listing('{"comm')], {}, ["retry", "done"]],
  ])(
    "answers a shell call %s itself, and keeps it from the application",
    async (_, status, calls, end, want) => {
      const shell = { type: "shell_call", call_id: "s1", status, action: { commands: ["rm -rf /sr"] } };
      const { steps, history } = await loopOn(responsesWire, "whole", [
        jsonBody({ status: "completed", ...end, output: [...calls, shell] }),
      ]);
      const actions = [];
      for await (const { turn, round, run } of steps) {
        expect(turn.otherCalls).toEqual([]);
        actions.push(round.action);
        history.push(...(await run(() => "done")));
      }
      expect(actions).toEqual(want);
      expect(history.find(({ type }) => type === "shell_call_output")).toMatchObject({
        call_id: "s1",
        output: [{ stderr: expect.stringContaining("did not run") }],
      });
      expect(responses.mend(history).changes).toEqual([]);
    },
  );

  test.each([
    [{ type: "computer_call", call_id: "c1", action: { type: "screenshot" } }, []],
    [
      { type: "mcp_approval_request", id: "m1", name: "drop", arguments: "{}" },
      [{ type: "mcp_approval_request" }, { type: "mcp_approval_response", approve: false }],
    ],
  ])(
    "in a cut turn, a call that takes no text as its answer is removed or denied: %j",
    async (item, stored) => {
      const { steps } = await loopOn(responsesWire, "whole", [jsonBody({ ...CUT, output: [item] })]);
      const { turn, run } = (await steps.next()).value;
      expect(turn.otherCalls).toEqual([]);
      expect(await run({})).toMatchObject(stored);
    },
  );

  test("two lost calls in a conversation get the same feedback twice", async () => {
    const lost = jsonBody({ id: "resp_1", status: "completed", output: [], usage: { output_tokens: 50 } });
    const { steps, history } = await loopOn(responsesWire, "whole", [lost, lost], {
      fields: { conversation: "c" },
    });
    const actions = [];
    for await (const { turn, round, run } of steps) {
      history.splice(0, Infinity, ...(await run({})).slice(turn.message.length));
      actions.push(round.action);
    }
    expect(actions).toEqual(["retry", "retry", "done"]);
  });

  test("leaves the results alone whose calls the server holds", async () => {
    const { url, requests: sent } = await loopback((_, index) =>
      responsesWire.whole({ calls: index ? [] : [call("ls")], reason: "completed" }),
    );
    let [input, previous_response_id] = ["Go.", undefined];
    const build = (tools) => ({ model: "a", input, previous_response_id, tools });
    for await (const { run, turn } of responses.steps(gate, build, (request) =>
      openaiClient(url).responses.create(request),
    ))
      [input, previous_response_id] = [(await run(() => "done")).slice(turn.message.length), turn.responseId];
    expect(sent[1].input).toEqual([{ type: "function_call_output", call_id: "call_1", output: "done" }]);
  });
});

describe("a response that reports its own failure", () => {
  const error = { code: "server_error", message: "The disk is full." };
  const response = { id: "1", status: "failed", output: [], error };
  const interaction = { id: "1", status: "failed", errors: [error] };
  const events = (...all) => serverSentEvents(all, ({ type, event_type }) => type ?? event_type);
  const choices = [{ message: {}, delta: {}, finish_reason: "error", error }];

  test.each([
    ["chat", "whole", jsonBody({ error })],
    ["chat", "whole", jsonBody({ choices })],
    ["chat", "streamed", events({ choices })],
    ["chat", "streamed", events({ choices: [{ delta: {}, finish_reason: "stop" }], x_groq: { error } })],
    ["chat", "streamed", events({ object: "error", ...error })],
    ["responses", "whole", jsonBody(response)],
    ["responses", "streamed", events({ type: "response.failed", response })],
    ["messages", "whole", jsonBody({ type: "error", error: { type: error.code, message: error.message } })],
    ["interactions", "whole", jsonBody(interaction)],
    ["interactions", "streamed", events({ event_type: "error", error })],
    ["ollama", "whole", jsonBody({ error })],
  ])("is thrown with the provider's code and words: %s, %s", async (name, mode, body) => {
    const { finish, server } = await loopOn(
      wires.find((wire) => wire.name === name),
      mode,
      [body],
    );
    await expect(finish()).rejects.toMatchObject({
      code: error.code,
      message: expect.stringContaining(error.message),
    });
    expect(server.requests).toHaveLength(1);
  });

  test("is a failed round if the server could not parse a call", async () => {
    const failed = jsonBody({ ...response, error: { message: "Failed to parse input at pos 3" } });
    expect(await (await loopOn(responsesWire, "whole", [failed])).finish()).toEqual(["retry", "done"]);
  });
});

test("a wrong argument throws at once", () => {
  expect(() => chat.steps(gate, { model: "a" }, () => {})).toThrow("a function that makes a request");
});

describe.each([messagesWire, responsesWire])("$name: a server that wants the roles to alternate", (wire) => {
  const rejection = (message) => ({ ...jsonBody({ error: { message } }), status: 400 });
  const COMPLAINT = rejection("Jinja Exception: Roles must alternate.");
  const twice = () => [wire.user("Go."), wire.user("Go on.")];
  const repliesIn = (body) => JSON.stringify(body).split("(no reply)").length - 1;

  test("gets a reply between the user's messages, for the rest of the run", async () => {
    const script = [COMPLAINT, { calls: [call("ls")] }];
    const { finish, server, history } = await loopOn(wire, "streamed", script, { history: twice() });
    expect(await finish()).toEqual(["run", "done"]);
    expect([...server.requests, history].map(repliesIn)).toEqual([0, 1, 1, 0]);
  });

  test.each([
    ["comes again", COMPLAINT, twice(), 2],
    ["no reply would mend", COMPLAINT, [wire.user("Go.")], 1],
    ["is about something else", rejection("Too long."), twice(), 1],
  ])("an error that %s is thrown", async (_, error, history, count) => {
    const { finish, server } = await loopOn(wire, "whole", [error, error, error], { history });
    await expect(finish()).rejects.toMatchObject({ status: 400 });
    expect(server.requests).toHaveLength(count);
  });
});
