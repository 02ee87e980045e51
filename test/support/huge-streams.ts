// Reads streams, previews and schemas of the most costly shapes, and prints the outcomes. It is run with a small heap.
import { createGate, createPreview } from "toolgate";
import { messages } from "toolgate/anthropic";
import { converse } from "toolgate/bedrock";
import { gemini } from "toolgate/gemini";
import { chat, responses } from "toolgate/openai";
import { chained, doubling, merged } from "./costly-schemas.js";

const gate = createGate({ write: { type: "object", properties: { text: { type: "string" } } } });
const chunk = (delta, finish_reason?) => ({ choices: [{ index: 0, delta, finish_reason }] });

async function streamed(length, pieceOf) {
  const text = JSON.stringify({ text: "x".repeat(length) });
  function* chunks() {
    yield chunk({ tool_calls: [{ index: 0, id: "1", function: { name: "write" } }] });
    for (let at = 0; at < text.length; at += 4) {
      // Parsed, as from the wire, so that each piece is a string of its own.
      const piece = JSON.parse(JSON.stringify(pieceOf(text, at)));
      yield chunk({ tool_calls: [{ index: 0, function: { arguments: piece } }] });
    }
    yield chunk({}, "tool_calls");
  }
  const turn = await chat.readStream(chunks(), { gate, onPreview() {} });
  return gate.checkRoundSync(turn, { failedRounds: 0 }).calls[0].args?.text.length;
}

function previewed(unit, length) {
  const preview = createPreview();
  preview.push(`{"list":[${unit.repeat(length / unit.length)}`);
  return preview.snapshot().list.length;
}

/** What becomes of a schema beside a sound one, when each API is told of it and a good call comes. */
function withSchema(schema, input) {
  let outcome = "kept";
  const onInvalidTool = (_, error) => {
    outcome = error.name;
  };
  const both = createGate({ odd: schema, plain: { type: "object" } }, { strict: true, onInvalidTool });
  for (const adapter of [chat, responses, messages, gemini, converse]) adapter.tools(both);
  const actions = ["odd", "plain"].map((name) => both.checkSync({ name, arguments: input }).action);
  return [outcome, ...actions].join(" ");
}

console.log(
  JSON.stringify({
    "cumulative deltas": await streamed(45_000, (text, at) => text.slice(0, at + 4)),
    "tiny deltas": await streamed(9e6, (text, at) => text.slice(at, at + 4)),
    "a preview of numbers": previewed("0,", 5e6),
    "a preview of objects": previewed("{},", 12e6),
    "18 levels of allOf": withSchema(doubling("allOf", 18), { v: "a" }),
    "17 levels of anyOf": withSchema(doubling("anyOf", 17), { v: "a" }),
    "6 levels of anyOf": withSchema(doubling("anyOf", 6), { v: "a" }),
    "3,000 allOf": withSchema(merged(3000), { k0: "a" }),
    "200 allOf": withSchema(merged(200), { k0: "a" }),
    "380 chained objects": withSchema(chained(380, true), { v: {} }),
    "190 chained objects": withSchema(chained(190, true), { v: {} }),
    "800 bare references": withSchema(chained(800, false), { v: "a" }),
    "60 bare references": withSchema(chained(60, false), { v: "a" }),
  }),
);
