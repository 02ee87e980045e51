import fc from "fast-check";
import { createGate } from "toolgate";
import { chat } from "toolgate/openai";
import { expect } from "vitest";
import { cases, jsonTools } from "../support/fixtures.js";
import { presets } from "./gates.js";
import { nearlyFitting } from "./generators/schemas.js";
import { mutated, pieceLengths, pieces } from "./generators/values.js";
import { anyPayload } from "./generators/writers.js";
import { property } from "./property.js";

const options = fc
  .tuple(
    fc.constantFrom(...Object.values(presets)),
    fc.constantFrom(
      {},
      {},
      { siblings: "run" },
      { unknownKeys: "schema" },
      { strict: true },
      { limits: { depth: 2, values: 6, length: 60 } },
    ),
  )
  .map(([preset, more]) => ({ ...preset, ...more }));
const textCases = cases.filter((one) => typeof one.arguments === "string");
const call = fc.oneof(
  fc.constantFrom(...textCases).map((one) => ({ name: one.tool, text: one.arguments })),
  fc
    .constantFrom(...textCases)
    .chain((one) => fc.record({ name: fc.constant(one.tool), text: mutated(fc.constant(one.arguments)) })),
  fc.record({ name: fc.constantFrom("any", "Any", "none"), text: fc.oneof(anyPayload, mutated(anyPayload)) }),
);
const tools = { ...jsonTools, any: { type: "object" } };

function chunksOf(calls, split) {
  const chunk = (call) => ({ choices: [{ delta: { tool_calls: [call] } }] });
  return [
    ...calls.flatMap(({ name, text }, index) => [
      chunk({ index, id: `call_${index}`, function: { name } }),
      ...split(text).map((piece) => chunk({ index, function: { arguments: piece } })),
    ]),
    { choices: [{ delta: {}, finish_reason: "tool_calls" }] },
  ];
}

async function stopsOnlyWhatIsLost(gate, calls, lengths) {
  const chunks = chunksOf(calls, (text) => pieces(text, lengths));
  const [watched, whole] = [await chat.readStream(chunks, { gate }), await chat.readStream(chunks)];
  const actionsOf = (turn) =>
    gate.checkRoundSync(turn, { failedRounds: 0 }).calls.map(({ action }) => action);
  if (!watched.stoppedEarly) {
    expect(watched).toEqual(whole);
    return false;
  }
  expect(actionsOf(whole)).not.toContain("run");
  expect(actionsOf(watched)).not.toContain("run");
  const { calls: verdicts } = gate.checkRoundSync(JSON.parse(JSON.stringify(watched)), { failedRounds: 0 });
  expect(
    verdicts.some(({ error }) => error && error.code !== "stream-stopped"),
    "a refusal names the cause",
  ).toBe(true);
  return true;
}

property(
  "nothing that the whole stream would have run is stopped",
  [options, fc.array(call, { minLength: 1, maxLength: 2 }), pieceLengths],
  (given, calls, lengths) => stopsOnlyWhatIsLost(createGate(tools, given), calls, lengths),
  { runs: 2000, telling: 0.45 },
);

property(
  "nor under any schema",
  [options, nearlyFitting, pieceLengths],
  (given, { schema, value }, lengths) =>
    stopsOnlyWhatIsLost(
      createGate({ tool: schema }, given),
      [{ name: "tool", text: JSON.stringify(value) }],
      lengths,
    ),
  { runs: 500, telling: 0.06 },
);
