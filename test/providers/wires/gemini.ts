import assert from "node:assert/strict";
import { GoogleGenAI } from "@google/genai";
import { gemini } from "toolgate/gemini";
import { jsonBody, serverSentEvents } from "../../support/loopback.js";
import { assertObject, inFives, paired, parsed, SIGNATURE, THOUGHT } from "./common.js";

export const geminiClient = (baseUrl) =>
  new GoogleGenAI({ apiKey: "dummy", vertexai: false, httpOptions: { baseUrl } });

// Only the first of parallel calls carries the signature.
const partsOf = (calls) =>
  calls.map((call, index) => ({
    functionCall: { id: call.id, name: call.name, args: parsed(call) },
    ...(index === 0 && { thoughtSignature: SIGNATURE }),
  }));

const responseOf = (parts, { reason, tokens } = {}) => ({
  candidates: [{ index: 0, content: { role: "model", parts }, finishReason: reason }],
  usageMetadata: tokens && { candidatesTokenCount: tokens - 1, thoughtsTokenCount: 1 },
  modelVersion: "scripted",
});

export const geminiWire = {
  name: "gemini",
  adapter: gemini,
  textIn: [],
  hasErrorFlag: true,
  // Its stream cannot close its own request.
  needsAbortSignal: true,
  reasons: {
    calls: "STOP",
    text: "STOP",
    cut: "MAX_TOKENS",
    filtered: "SAFETY",
    malformed: "MALFORMED_FUNCTION_CALL",
  },
  user: (text) => ({ role: "user", parts: [{ text }] }),
  ask(url, contents, tools, stream, abortSignal?) {
    const request = { model: "scripted", contents, config: { tools, abortSignal } };
    const { models } = geminiClient(url);
    return stream ? models.generateContentStream(request) : models.generateContent(request);
  },
  toolNames: ({ tools }) => tools[0].functionDeclarations.map(({ name }) => name),

  whole: (turn) => jsonBody(responseOf([{ text: THOUGHT, thought: true }, ...partsOf(turn.calls)], turn)),

  streamed: (turn, split = inFives) =>
    serverSentEvents([
      ...split(THOUGHT).map((text) => responseOf([{ text, thought: true }])),
      ...partsOf(turn.calls).map((part) => responseOf([part])),
      ...(turn.isDropped ? [] : [responseOf([{ text: "" }], turn)]),
    ]),

  accept({ contents: [, model, user, ...rest] }) {
    assert.deepEqual([model.role, user.role, rest], ["model", "user", []]);
    const [thought, ...calls] = model.parts;
    assert.deepEqual(thought, { text: THOUGHT, thought: true });
    assert.equal(calls[0].thoughtSignature, SIGNATURE);
    const results = user.parts.map(({ functionResponse }) => functionResponse);
    assert.deepEqual(
      results.map(({ name }) => name),
      calls.map(({ functionCall }) => functionCall.name),
    );
    return paired(
      calls.map(({ functionCall: { id, name, args } }) => ({ id, name, args: assertObject(args) })),
      results.map(({ id, response }) => ({
        id,
        output: response.error ?? response.output,
        isError: "error" in response,
      })),
      { needsIds: false, names: /^[a-z_][\w.:-]{0,127}$/i },
    );
  },
};
