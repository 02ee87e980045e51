// What users report of gateways and compatible servers.
import { createGate, runRound } from "toolgate";
import { messages } from "toolgate/anthropic";
import { chat, responses } from "toolgate/openai";
import { describe, expect, test } from "vitest";
import { jsonBody, serverSentEvents } from "../support/loopback.js";
import { play, turnFrom } from "./exchange.js";
import { chatWire } from "./wires/chat.js";
import { responsesWire } from "./wires/responses.js";

const using = createGate({ ls: { type: "object", properties: { folder: { type: "string" } } } });
const DRAFTS = '{"folder":"drafts"}';
const ITEM = { type: "function_call", id: "fc_1", call_id: "c1", name: "ls", arguments: "" };

test("a tool in a namespace of its own name runs, and its item goes back unchanged", async () => {
  const item = { ...ITEM, namespace: "ls", arguments: DRAFTS };
  const turn = await turnFrom(responsesWire, "whole", jsonBody({ status: "completed", output: [item] }));
  const { ran, replies } = await play(responses, turn, { using });
  expect([ran, replies[0]]).toEqual([[["ls", { folder: "drafts" }]], item]);
});
