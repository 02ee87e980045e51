import assert from "node:assert/strict";
import { chatWire } from "../providers/wires/chat.js";
import { assertObject, paired } from "../providers/wires/common.js";
import { jsonBody, loopback } from "../support/loopback.js";

export const call = (name, text, id?) => ({ name, text, id });
export const READ = call("read", '{"paths":["a.txt"]}');
export const CUT = call("run", '{"command":"rm -rf /srv');
export const WHOLE = call("run", '{"command":"rm -rf /srv/x"}');
export const CUT_TURN = { calls: [READ, CUT], reason: "length" };

const textOf = (content) =>
  typeof content === "string" ? content : content.map(({ text }) => text).join("");

/** The earlier turns of a Chat Completions request, checked as a strict provider would. */
export function turnsIn(messages) {
  return messages.flatMap(({ role, content, tool_calls = [] }, index) => {
    if (role !== "assistant") return [];
    // The tags of a call that the model wrote as text are its own words.
    const said = JSON.stringify(content ?? "").replace(/<\/?tool_call>/g, "");
    assert(!said.includes("tool_call"), "content must hold no calls");
    const following = messages.slice(index + 1);
    const results = following.slice(
      0,
      following.concat({}).findIndex((message) => message.role !== "tool"),
    );
    const order = (result) => tool_calls.findIndex(({ id }) => id === result.tool_call_id);
    return [
      paired(
        tool_calls.map(({ id, function: { name, arguments: text } }) => ({
          id,
          name,
          args: assertObject(JSON.parse(text)),
        })),
        results
          .toSorted((left, right) => order(left) - order(right))
          .map(({ tool_call_id, content }) => ({ id: tool_call_id, output: textOf(content) })),
      ),
    ];
  });
}

/** A turn of a script in a wire's terms. After its last turn, the model answers in words. */
export function turnAt(script, index, wire = chatWire) {
  const { calls = [], ...rest } = script[index] ?? {};
  const reason = calls.length > 0 ? wire.reasons.calls : wire.reasons.text;
  return {
    reason,
    tokens: 7,
    ...rest,
    calls: calls.map((one, at) => ({ ...one, id: one.id ?? `call_${index}_${at}` })),
  };
}

/** A model that plays, for each first message, a list of turns. `seen` has the turns of its latest request. */
export async function scriptedModel(scripts, beforeAnswering = () => {}) {
  const seen = {};
  const counts = {};
  const server = await loopback(async (body) => {
    const prompt = textOf(body.messages.find(({ role }) => role === "user").content);
    seen[prompt] = turnsIn(body.messages);
    counts[prompt] = (counts[prompt] ?? 0) + 1;
    const turn = turnAt(scripts[prompt], counts[prompt] - 1);
    await beforeAnswering();
    if (turn.error) return { ...jsonBody({ error: turn.error }), status: turn.error.code };
    return chatWire[body.stream ? "streamed" : "whole"](turn);
  });
  return { ...server, scripts, seen, counts };
}
