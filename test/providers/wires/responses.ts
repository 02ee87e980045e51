import assert from "node:assert/strict";
import { responses } from "toolgate/openai";
import { jsonBody, serverSentEvents } from "../../support/loopback.js";
import { openaiClient } from "./chat.js";
import { assertObject, inFives, paired, SIGNATURE } from "./common.js";

const reasoning = { type: "reasoning", id: "rs_1", summary: [], encrypted_content: SIGNATURE };
const STATUSES = ["completed", "failed", "in_progress", "cancelled", "queued", "incomplete"];

function responseOf({ calls, reason, tokens }) {
  const status = reason === undefined || STATUSES.includes(reason) ? { status: reason } : undefined;
  const items = calls.map(({ id, name, text }, index) => ({
    type: "function_call",
    id: `fc_${index}`,
    call_id: id,
    name,
    arguments: text,
    status: "completed",
  }));
  const content = [{ type: "output_text", text: "On it.", annotations: [] }];
  const message = { type: "message", id: "msg_1", role: "assistant", status: "completed", content };
  return {
    id: "resp_1",
    object: "response",
    model: "scripted",
    ...(status ?? { status: "incomplete", incomplete_details: { reason } }),
    output: [reasoning, ...(items.length > 0 ? items : [message])],
    usage: { input_tokens: 1, output_tokens: tokens, total_tokens: tokens + 1 },
  };
}

export const responsesWire = {
  name: "responses",
  adapter: responses,
  textIn: ["whole", "streamed"],
  hasErrorFlag: false,
  reasons: { calls: "completed", text: "completed", cut: "max_output_tokens", filtered: "content_filter" },
  user: (content) => ({ role: "user", content }),
  ask: (url, input, tools, stream) =>
    openaiClient(url).responses.create({ model: "scripted", input, tools, stream }),
  toolNames: ({ tools }) => tools.map(({ name }) => name),

  whole: (turn) => jsonBody(responseOf(turn)),

  streamed(turn, split = inFives) {
    const response = responseOf(turn);
    const end = ["incomplete", "failed"].includes(response.status) ? response.status : "completed";
    const events = [
      { type: "response.created", response: { ...response, status: "in_progress", output: [], usage: null } },
      ...response.output.flatMap((item, output_index) => {
        const blank = item.type === "function_call" ? { arguments: "", status: "in_progress" } : {};
        const where = { output_index, item_id: item.id };
        return [
          {
            type: "response.output_item.added",
            output_index,
            item: { ...item, ...blank, encrypted_content: undefined },
          },
          ...split(item.arguments ?? "").map((delta) => ({
            type: "response.function_call_arguments.delta",
            ...where,
            delta,
          })),
          { type: "response.output_item.done", output_index, item },
        ];
      }),
      ...(turn.isDropped ? [] : [{ type: `response.${end}`, response }]),
    ];
    return serverSentEvents(events, ({ type }) => type);
  },

  accept({ input: [, first, ...rest] }) {
    assert.deepEqual(first, reasoning);
    const calls = rest.slice(0, rest.length / 2);
    const outputs = rest.slice(calls.length);
    for (const { type } of calls) assert.equal(type, "function_call");
    for (const { type } of outputs) assert.equal(type, "function_call_output");
    return paired(
      calls.map(({ call_id, name, arguments: text }) => ({
        id: call_id,
        name,
        args: assertObject(JSON.parse(text)),
      })),
      outputs.map(({ call_id, output }) => ({ id: call_id, output })),
    );
  },
};
