// The text of a small Chat Completions exchange.

const parameters = { type: "object", properties: { path: { type: "string" } }, required: ["path"] };

export const chatRequest = (more = {}) =>
  JSON.stringify({
    model: "small",
    messages: [{ role: "user", content: "Go." }],
    tools: [{ type: "function", function: { name: "remove", parameters } }],
    ...more,
  });

export const callOf = (text, name = "remove") => ({
  id: "c1",
  type: "function",
  function: { name, arguments: text },
});

export const completion = (text, name?) =>
  JSON.stringify({
    choices: [
      {
        index: 0,
        message: { role: "assistant", tool_calls: [callOf(text, name)] },
        finish_reason: "tool_calls",
      },
    ],
  });

export const event = (delta, finish_reason = null) =>
  `data: ${JSON.stringify({ id: "1", choices: [{ index: 0, delta, finish_reason }] })}\n\n`;

export const callEvents = (text) =>
  `${event({ tool_calls: [{ index: 0, ...callOf(text) }] })}${event({}, "tool_calls")}data: [DONE]\n\n`;

export const JSON_TYPE = { "content-type": "application/json" };
export const STREAM_TYPE = { "content-type": "text/event-stream" };
export const [GOOD, SLOPPY, CUT] = ['{"path":"/srv/cache/x"}', '{"path":"/srv/cache/x",}', '{"path":"/srv'];
