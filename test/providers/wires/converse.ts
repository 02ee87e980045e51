import assert from "node:assert/strict";
import { crc32 } from "node:zlib";
import {
  BedrockRuntimeClient,
  ConverseCommand,
  ConverseStreamCommand,
} from "@aws-sdk/client-bedrock-runtime";
import { NodeHttpHandler } from "@smithy/node-http-handler";
import { converse } from "toolgate/bedrock";
import { jsonBody } from "../../support/loopback.js";
import { assertObject, inFives, paired, parsed, SIGNATURE, THOUGHT } from "./common.js";

export const bedrockClient = (endpoint) =>
  new BedrockRuntimeClient({
    endpoint,
    region: "us-east-1",
    credentials: { accessKeyId: "dummy", secretAccessKey: "dummy" },
    // Every other mode than this may ask the instance metadata service where it runs.
    defaultsMode: "standard",
    maxAttempts: 1,
    // The default handler speaks HTTP/2 only.
    requestHandler: new NodeHttpHandler(),
  });

// Bytes that are no UTF-8. They are base64 on the wire, and a Uint8Array between the SDK and the adapter.
const REDACTED = Buffer.from([0, 255, 128, 7]).toString("base64");
const thoughts = [
  { reasoningContent: { reasoningText: { text: THOUGHT, signature: SIGNATURE } } },
  { reasoningContent: { redactedContent: REDACTED } },
];

function uint32(value) {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}
const withChecksum = (...parts) => Buffer.concat([...parts, uint32(crc32(Buffer.concat(parts)))]);

/** One message of AWS's binary event stream. */
function frame(event) {
  const [[type, payload]] = Object.entries(event);
  const headers = Buffer.concat(
    Object.entries({ ":message-type": "event", ":event-type": type }).map(([name, value]) =>
      Buffer.from([name.length, ...Buffer.from(name), 7, 0, value.length, ...Buffer.from(value)]),
    ),
  );
  const body = Buffer.from(JSON.stringify(payload));
  return withChecksum(
    withChecksum(uint32(16 + headers.length + body.length), uint32(headers.length)),
    headers,
    body,
  );
}

export const contentEvents = (contentBlockIndex, start, deltas) => [
  ...(start ? [{ contentBlockStart: { contentBlockIndex, start } }] : []),
  ...deltas.map((delta) => ({ contentBlockDelta: { contentBlockIndex, delta } })),
  { contentBlockStop: { contentBlockIndex } },
];
export const eventStream = (events) => ({
  type: "application/vnd.amazon.eventstream",
  chunks: events.map(frame),
});

export const converseWire = {
  name: "converse",
  adapter: converse,
  textIn: ["streamed"],
  hasErrorFlag: false,
  // Its stream cannot close its own request.
  needsAbortSignal: true,
  reasons: {
    calls: "tool_use",
    text: "end_turn",
    cut: "max_tokens",
    filtered: "guardrail_intervened",
    malformed: "malformed_tool_use",
  },
  user: (text) => ({ role: "user", content: [{ text }] }),
  async ask(url, messages, tools, stream, abortSignal?) {
    const request = { modelId: "scripted", messages, toolConfig: { tools } };
    if (!stream) return bedrockClient(url).send(new ConverseCommand(request));
    return (await bedrockClient(url).send(new ConverseStreamCommand(request), { abortSignal })).stream;
  },
  toolNames: ({ toolConfig }) => toolConfig.tools.map(({ toolSpec }) => toolSpec.name),

  whole({ calls, reason, tokens }) {
    const uses = calls.map((call) => ({
      toolUse: { toolUseId: call.id, name: call.name, input: parsed(call) },
    }));
    const message = { role: "assistant", content: [...thoughts, ...uses] };
    return jsonBody({ output: { message }, stopReason: reason, usage: { outputTokens: tokens } });
  },

  streamed: ({ calls, reason, tokens, isDropped }, split = inFives) =>
    eventStream([
      { messageStart: { role: "assistant" } },
      ...contentEvents(0, undefined, [
        ...split(THOUGHT).map((text) => ({ reasoningContent: { text } })),
        { reasoningContent: { signature: SIGNATURE } },
      ]),
      ...contentEvents(1, undefined, [thoughts[1]]),
      ...calls.flatMap(({ id, name, text }, index) =>
        contentEvents(
          index + 2,
          { toolUse: { toolUseId: id, name } },
          split(text).map((input) => ({ toolUse: { input } })),
        ),
      ),
      ...(isDropped
        ? []
        : [{ messageStop: { stopReason: reason } }, { metadata: { usage: { outputTokens: tokens } } }]),
    ]),

  accept({ messages: [, assistant, user, ...rest] }) {
    assert.deepEqual([assistant.role, user.role, rest], ["assistant", "user", []]);
    assert.deepEqual(assistant.content.slice(0, 2), thoughts);
    const results = user.content.map(({ toolResult }) => toolResult);
    for (const { content } of results) assert(content[0].text.trim(), "text must not be blank");
    return paired(
      assistant.content.slice(2).map(({ toolUse: { toolUseId, name, input } }) => ({
        id: toolUseId,
        name,
        args: assertObject(input),
      })),
      results.map(({ toolUseId, content, status }) => ({
        id: toolUseId,
        output: content[0].text,
        isError: status === "error",
      })),
    );
  },
};
