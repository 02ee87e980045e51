// The gate beside the bare framework, on the same script.

import { expect, test } from "vitest";
import { chatWire } from "../providers/wires/chat.js";
import { loopback } from "../support/loopback.js";
import { CUT, CUT_TURN, call, READ, turnAt, WHOLE } from "./scripted.js";

const GOOD = [
  { calls: [READ, call("shout", '{ "word": "h\\u00e9" }')] },
  { calls: [WHOLE] },
  { calls: [call("search", '{"query":"q"}'), call("run", "{}")] },
];
const BAD = {
  "a cut call": [CUT_TURN, { calls: [CUT] }, { calls: [CUT] }, { calls: [READ] }],
  "calls that need repairs or are refused": [
    { calls: [call("read", '{"paths":"a"}'), call("run", '{"dry":true}')] },
  ],
  "an unknown tool": [{ calls: [call("reed", "{}")] }],
  "a lost call": [{ reason: "tool_calls" }],
};

/** All that the model and the application see of a run, which may end in an error. */
async function everythingOf(create, script, settings) {
  const { url, requests } = await loopback((body, index) =>
    chatWire[body.stream ? "streamed" : "whole"]({ ...turnAt(script, index), id: `completion_${index}` }),
  );
  const ran = [];
  const agent = create({ url, ran, ...settings });
  const { text, record } = await agent.start("go").catch((error) => ({ text: `threw ${error.message}` }));
  return JSON.parse(JSON.stringify({ requests, ran: ran.toSorted(), text, record }));
}

/** `comparable` takes out of a run's record what is known to differ. */
export function differentialScenarios({ create, comparable = (run) => run }) {
  test("with good calls, the requests, results and events are those of the bare framework", async () => {
    const bare = await everythingOf(create, GOOD, { isBare: true });
    expect(bare.ran).toHaveLength(5);
    expect(comparable(await everythingOf(create, GOOD))).toEqual(comparable(bare));
  });

  test.each(Object.entries({ "good calls": GOOD, ...BAD }))(
    "observing changes nothing, and reports: %s",
    async (_, script) => {
      const actions = [];
      const options = { mode: "observe", onRound: ({ action }) => actions.push(action) };
      expect(await everythingOf(create, script, { options })).toEqual(
        await everythingOf(create, script, { isBare: true }),
      );
      expect(actions[0]).toBe(script === GOOD ? "run" : "retry");
    },
  );
}
