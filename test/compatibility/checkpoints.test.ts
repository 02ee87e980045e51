// The histories that each earlier release's `steps` gave to `checkpoint`, as a process that died would have left them.
import { expect, test } from "vitest";
import { accepted } from "../history/rules.js";
import { call, loopOn } from "../providers/loop.js";
import { wires } from "../providers/wires/index.js";
import { storedLines } from "./steps.js";

/** Converse's bytes were saved as an object of numbers, and go out in base64. */
const onTheWire = (history) =>
  JSON.parse(JSON.stringify(history), (key, value) =>
    key === "redactedContent" ? Buffer.from(Object.values(value)).toString("base64") : value,
  );

test.each(storedLines("checkpoints"))(
  "$release, $adapter: each checkpoint goes out as it was stored, and none of its calls runs again",
  async ({ adapter, saved }) => {
    const wire = wires.find(({ name }) => name === adapter);
    const told = [];
    for (const checkpoint of saved) {
      const script = [{ calls: [call("c", "call_3")] }];
      const { server, ran, finish } = await loopOn(wire, "whole", script, {
        history: structuredClone(checkpoint),
      });
      expect([await finish(), ran]).toEqual([["run", "done"], ["c"]]);
      const [{ messages, contents, input }] = server.requests;
      const sent = messages ?? contents ?? input;
      expect(sent).toEqual(onTheWire(checkpoint));
      told.push(accepted(adapter, sent).map(({ answer }) => answer));
    }
    expect(told).toContainEqual([
      expect.stringContaining("a is done"),
      expect.stringContaining("may have run"),
    ]);
  },
);
