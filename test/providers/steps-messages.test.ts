// What `steps` carries from one Messages request to the next, as the SDK's own loop does.
import { describe, expect, test } from "vitest";
import { jsonBody, serverSentEvents } from "../support/loopback.js";
import { call, loopOn } from "./loop.js";
import { anthropicClient, blockEvents, messageStart, messagesWire } from "./wires/messages.js";

describe.each(["stable", "beta"])("the %s stream() helper", (kind) => {
  const sender = (url) => (request) => {
    const client = anthropicClient(url);
    return (kind === "beta" ? client.beta : client).messages.stream(request).finalMessage();
  };

  test("cannot close a cut call, and a whole one runs", async () => {
    const cut = { ...call(""), text: '{"command":"rm -rf /srv/cache","dry_run":tr' };
    const script = [{ calls: [cut] }, { calls: [call("ls", "call_2")] }];
    const { finish, ran, server } = await loopOn(messagesWire, "streamed", script, { sender });
    expect([await finish(), ran]).toEqual([["retry", "run", "done"], ["ls"]]);
    expect(messagesWire.accept(server.requests[1])[0].args).toEqual({});
    expect(server.requests[2].messages[3].content.at(-1).input).toEqual({ command: "ls" });
  });
});

describe.each(["whole", "streamed"])("%s", (mode) => {
  const sender = (url) => (request) => anthropicClient(url).beta.messages.create(request);
  const text = (words) => ({ type: "text", text: words });
  function ending(block, stop_reason, more = {}) {
    if (mode === "whole") return jsonBody({ id: "msg_1", content: [block], stop_reason, ...more });
    const end = [{ type: "message_delta", delta: { stop_reason, ...more } }, { type: "message_stop" }];
    return serverSentEvents([messageStart, ...blockEvents(0, block), ...end], ({ type }) => type);
  }
  async function sentIn(script, fields) {
    const { finish, server } = await loopOn(messagesWire, mode, script, { fields, sender });
    await finish();
    return server.requests;
  }

  test("the container's id joins the request's skills, and outlasts a turn without one", async () => {
    const skills = [{ type: "anthropic", skill_id: "pdf" }];
    const script = [{ id: "box" }, null].map((container) =>
      ending(text("Wait."), "pause_turn", { container }),
    );
    const sent = await sentIn(script, { container: { skills } });
    expect(sent.map(({ container }) => container)).toEqual([
      { skills },
      { skills, id: "box" },
      { skills, id: "box" },
    ]);
  });

  test("it goes on after a compaction, unless the request asked for nothing else", async () => {
    const summary = { type: "compaction", content: "So far." };
    const script = [ending(summary, "compaction")];
    expect((await sentIn(script, {}))[1].messages.at(-1)).toEqual({ role: "assistant", content: [summary] });
    expect(await sentIn(script, { compaction: { type: "summarize" } })).toHaveLength(1);
  });

  test("a paused turn goes on from its token, as one message, or with resumption disabled", async () => {
    const paused = (words, resumption) => ending(text(words), "pause_turn", { stop_details: { resumption } });
    const script = [
      paused("a", { type: "available", token: "t1" }),
      paused("b", { type: "available", token: "t2" }),
      paused("c", { type: "unavailable" }),
      { calls: [call("ls")] },
    ];
    const enabled = { type: "enabled" };
    const sent = await sentIn(script, { resumption: enabled });
    expect(sent.map(({ resumption }) => resumption)).toEqual([
      enabled,
      { ...enabled, token: "t1" },
      { ...enabled, token: "t2" },
      { type: "disabled" },
      enabled,
    ]);
    expect(sent[2].messages.slice(1)).toEqual([{ role: "assistant", content: [text("a"), text("b")] }]);
  });
});
