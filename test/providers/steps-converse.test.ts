import { createGate } from "toolgate";
import { expect, test, vi } from "vitest";
import { call, loopOn } from "./loop.js";
import { converseWire } from "./wires/converse.js";

test.each([Uint8Array, Buffer])("bytes that were saved as JSON go out as bytes: %o", async (kind) => {
  const image = { format: "png", source: { bytes: kind.from([137, 80, 78]) } };
  const history = JSON.parse(JSON.stringify([{ role: "user", content: [{ text: "Look." }, { image }] }]));
  const { finish, server } = await loopOn(converseWire, "whole", [], { history });
  await finish();
  expect(server.requests[0].messages[0].content[1].image.source.bytes).toBe("iVBO");
});

test("a step does not read the bytes of an image", async () => {
  const bytes = Object.assign(new Uint8Array(3), { toJSON: vi.fn() });
  const history = [{ role: "user", content: [{ image: { format: "png", source: { bytes } } }] }];
  const { finish } = await loopOn(converseWire, "whole", [{ calls: [call("ls")] }], { history });
  expect(await finish()).toEqual(["run", "done"]);
  expect(bytes.toJSON).not.toHaveBeenCalled();
});

test("after Ctrl-C in a handler, the next request is one that Bedrock takes, with no tools too", async () => {
  const person = new AbortController();
  const { finish, history } = await loopOn(converseWire, "whole", [{ calls: [call("ls")] }], {
    options: { signal: person.signal },
  });
  await finish(() => person.abort());
  history.push(converseWire.user("Just tell me."));
  const next = await loopOn(converseWire, "whole", [], { history, using: createGate({}) });
  await next.finish();
  const [{ messages, toolConfig }] = next.server.requests;
  expect(messages.map(({ role }) => role)).toEqual(["user", "assistant", "user", "assistant", "user"]);
  expect(toolConfig.tools).toHaveLength(1);
});
