// What `steps` carries from one Messages request to the next, as the SDK's own loop does.
import { describe, expect, test } from "vitest";
import { call, loopOn } from "./loop.js";
import { anthropicClient, messagesWire } from "./wires/messages.js";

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
