import { expect, test } from "vitest";
import { loopOn } from "./loop.js";
import { converseWire } from "./wires/converse.js";

test.each([Uint8Array, Buffer])("bytes that were saved as JSON go out as bytes: %o", async (kind) => {
  const image = { format: "png", source: { bytes: kind.from([137, 80, 78]) } };
  const history = JSON.parse(JSON.stringify([{ role: "user", content: [{ text: "Look." }, { image }] }]));
  const { finish, server } = await loopOn(converseWire, "whole", [], { history });
  await finish();
  expect(server.requests[0].messages[0].content[1].image.source.bytes).toBe("iVBO");
});
