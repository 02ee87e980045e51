import { type AgentInputItem, type FunctionTool, type protocol, tool } from "@openai/agents-core";
import { fields, objects, strictObject, word } from "../../adapters/common/wire.js";
import type { JsonObject } from "../../json.js";
import type { Round } from "../../verdict.js";

// A call that must not run is "held": it becomes a call to a tool of the gate's own, which returns the feedback.
// The real tool, its approval and its guardrails are never reached, and a resumed run needs no memory of the
// verdict. The model is not offered this tool, and sees its own call again.
// The name, the arguments and the output are stored with the conversation. Only add to them.
export const HELD = "toolgate_not_run";
const TRAILER = /\n\[failed round (\d+)\](?: (.+))?$/;

export function heldCall(
  call: protocol.FunctionCallItem,
  feedback: string,
  round: Round,
): protocol.FunctionCallItem {
  const { namespace, name, arguments: text, ...rest } = call;
  // The count travels in the output, since a server that keeps the history is sent nothing else.
  const output = `${feedback}\n[failed round ${round.failedRounds}]${round.action === "stop" ? ` ${round.notice}` : ""}`;
  return { ...rest, name: HELD, arguments: JSON.stringify({ namespace, name, arguments: text, output }) };
}

export function heldTool<Context>(): FunctionTool<Context> {
  return tool({
    name: HELD,
    description: "Stands for a call that did not run.",
    parameters: { type: "object", properties: {}, required: [], additionalProperties: true },
    strict: false,
    execute: (input) => fields(input).output,
  }) as unknown as FunctionTool<Context>;
}

function isHeldResult({ type, name }: JsonObject): boolean {
  return type === "function_call_result" && name === HELD;
}

function outputOf({ output }: JsonObject): string {
  return word(output) ?? word(fields(output).text) ?? "";
}

/** What the results at the end of the input say of the last round. */
export function lastRound(input: string | AgentInputItem[]): {
  failedRounds: number;
  notice: string | undefined;
} {
  const items = objects(input);
  const results = items.slice(items.findLastIndex(({ type }) => type !== "function_call_result") + 1);
  const [, count = 0, notice] = TRAILER.exec(outputOf(results.find(isHeldResult) ?? {})) ?? [];
  return { failedRounds: Number(count), notice };
}

/** The input as the model should see it: each held call under its own name, with its feedback alone. */
export function restored(input: string | AgentInputItem[]): string | AgentInputItem[] {
  if (typeof input === "string") return input;
  const identities = new Map<unknown, JsonObject>();
  return input.map((item): AgentInputItem => {
    if (item.type === "function_call" && item.name === HELD) {
      const { name, namespace, arguments: text } = strictObject(item.arguments) ?? {};
      if (typeof name !== "string" || typeof text !== "string") return item;
      const identity = { name, ...(word(namespace) && { namespace: word(namespace) }) };
      identities.set(item.callId, identity);
      return { ...item, ...identity, arguments: text };
    }
    if (item.type !== "function_call_result" || !isHeldResult(item)) return item;
    const output = { type: "text" as const, text: outputOf(item).replace(TRAILER, "") };
    return { ...item, ...identities.get(item.callId), output };
  });
}
