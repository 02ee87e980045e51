// Once a handler has run, its result is never lost.
import { content } from "toolgate";
import { portableContent } from "toolgate/kit";
import { describe, expect, test } from "vitest";
import { call, loopOn } from "./loop.js";
import { wires } from "./wires/index.js";

const holdsItself = { text: "a" };
holdsItself.self = holdsItself;
const image = (data) => portableContent([{ mimeType: "image/png", data }]);

describe.each(wires)("$name", (wire) => {
  test.each([
    ["an image in base64url", image("-_-_iQ"), "+/+/iQ=="],
    ["an image that is no base64", image("data:?"), "could not be read"],
    ["blocks that hold themselves", content([holdsItself]), "the tool ran"],
  ])("%s is sent, and so is the result beside it", async (_, output, sent) => {
    const { finish, server } = await loopOn(wire, "whole", [{ calls: [call("a"), call("b", "call_2")] }]);
    await finish(({ command }) => (command === "a" ? "deployed" : output));
    expect(JSON.stringify(server.requests[1])).toContain("deployed");
    expect(JSON.stringify(server.requests[1])).toContain(sent);
  });
});
