import { content, createGate } from "toolgate";
import { gemini, interactions } from "toolgate/gemini";
import { describe, expect, test } from "vitest";
import { jsonBody, serverSentEvents } from "../support/loopback.js";
import { play, turnFrom } from "./exchange.js";
import { geminiWire } from "./wires/gemini.js";
import { interactionsWire, stepEvents } from "./wires/interactions.js";

const using = createGate({ any: { type: "object" } });

describe("generateContent", () => {
  const chunk = (parts, finishReason?) => ({
    candidates: [{ content: { role: "model", parts }, finishReason }],
  });
  const whole = (response) => turnFrom(geminiWire, "whole", jsonBody(response));
  const streamed = (...chunks) => turnFrom(geminiWire, "streamed", serverSentEvents(chunks));

  test("server parts and signed text go back untouched, and a call needs no id or arguments", async () => {
    const parts = [
      { text: "a" },
      { text: "", thoughtSignature: "c2ln" },
      { executableCode: { language: "PYTHON", code: "1" } },
      { inlineData: { mimeType: "image/png", data: "AA==" } },
      { functionCall: { name: "any" } },
    ];
    for (const turn of [
      await whole(chunk(parts, "STOP")),
      await streamed(...parts.map((part) => chunk([part])), chunk([], "STOP")),
    ]) {
      expect((await play(gemini, turn, { using, output: () => ({ n: 1 }) })).replies).toEqual([
        { role: "model", parts },
        { role: "user", parts: [{ functionResponse: { name: "any", response: { output: { n: 1 } } } }] },
      ]);
    }
  });

  test("media from a handler goes into the response's parts", async () => {
    const image = { inlineData: { mimeType: "image/png", data: "AA==" } };
    const turn = await whole(chunk([{ functionCall: { name: "any" } }], "STOP"));
    const { replies } = await play(gemini, turn, {
      using,
      output: () => content([{ text: "A cat." }, image]),
    });
    expect(replies[1].parts).toEqual([
      { functionResponse: { name: "any", response: { output: "A cat." }, parts: [image] } },
    ]);
  });

  test("a blocked prompt is done, but not complete", async () => {
    const { round, replies } = await play(gemini, await whole({ promptFeedback: { blockReason: "SAFETY" } }));
    expect([round.action, round.complete, replies]).toEqual(["done", false, []]);
  });

  test("a malformed call without content gets feedback alone", async () => {
    const { round, replies } = await play(
      gemini,
      await whole({ candidates: [{ finishReason: "MALFORMED_FUNCTION_CALL" }] }),
    );
    expect(replies).toEqual([{ role: "user", parts: [{ text: round.feedback }] }]);
  });

  describe("arguments in pieces", () => {
    const inPieces = async (partialArgs, ending = [{ functionCall: {} }]) =>
      play(
        gemini,
        await streamed(
          chunk([{ functionCall: { name: "any", willContinue: true }, thoughtSignature: "c2ln" }]),
          ...partialArgs.map((piece) =>
            chunk([{ functionCall: { partialArgs: [piece], willContinue: true } }]),
          ),
          chunk(ending, "STOP"),
        ),
        { using },
      );
    const HALF = { jsonPath: "$.a", stringValue: "rm -rf /srv", willContinue: true };

    test("are put together", async () => {
      const { ran, replies } = await inPieces([
        HALF,
        { jsonPath: "$.a", stringValue: "/x" },
        { jsonPath: "$.b[0].c", numberValue: 0 },
        { jsonPath: "$.b[1]", boolValue: false },
        { jsonPath: "$['d.e']", nullValue: "NULL_VALUE" },
      ]);
      const args = { a: "rm -rf /srv/x", b: [{ c: 0 }, false], "d.e": null };
      expect(ran).toEqual([["any", args]]);
      expect(replies[0].parts).toEqual([{ functionCall: { name: "any", args }, thoughtSignature: "c2ln" }]);
    });

    test.each([
      ["a string that is never finished", [HALF]],
      ["a call that is never finished", [{ jsonPath: "$.a", numberValue: 1 }], []],
      ["a gap in an array", [{ jsonPath: "$.a[2]", numberValue: 1 }]],
      ["two values for one place", [1, 2].map((numberValue) => ({ jsonPath: "$.a", numberValue }))],
      ["a path that cannot be read", [{ jsonPath: "a", numberValue: 1 }]],
      ["an unsafe key", [{ jsonPath: "$.__proto__.polluted", numberValue: 1 }]],
    ])("do not run with %s", async (_, partialArgs, ending?) => {
      expect((await inPieces(partialArgs, ending)).round.calls).toMatchObject([{ action: "refuse" }]);
      expect({}.polluted).toBeUndefined();
    });
  });
});

describe("interactions", () => {
  const call = { type: "function_call", id: "1", name: "any", arguments: { a: 1 } };
  const search = { type: "google_search_call", id: "s", arguments: { queries: ["q"] } };

  test("only the model's own steps of a stored interaction are its turn", async () => {
    const earlier = [
      { ...call, id: "0" },
      { type: "function_result", call_id: "0", result: "" },
    ];
    const turn = await turnFrom(
      interactionsWire,
      "whole",
      jsonBody({ id: "i", status: "requires_action", steps: [...earlier, search, call] }),
    );
    expect((await play(interactions, turn, { using })).replies).toEqual([
      search,
      call,
      { type: "function_result", call_id: "1", name: "any", result: "any done" },
    ]);
  });

  test("streamed text and server steps are put together", async () => {
    const events = [
      ...stepEvents(0, { type: search.type, id: "s" }, [{ type: search.type, arguments: search.arguments }]),
      ...stepEvents(
        1,
        { type: "model_output" },
        ["He", "llo"].map((text) => ({ type: "text", text })),
      ),
      ...stepEvents(2, call),
      { event_type: "interaction.completed", interaction: { id: "i", status: "requires_action" } },
    ];
    const turn = await turnFrom(interactionsWire, "streamed", serverSentEvents(events));
    expect(turn.message).toEqual([
      search,
      { type: "model_output", content: [{ type: "text", text: "Hello" }] },
      call,
    ]);
    expect((await play(interactions, turn, { using })).ran).toEqual([["any", { a: 1 }]]);
  });
});
