// Format 1 takes refused calls out of their message, and keeps them and their results in its metadata. Nodes of the
// graph put them back, and a checkpoint names the node that it is to go on with.
import { AIMessage, type BaseMessage, ToolMessage } from "@langchain/core/messages";
import * as kit from "../../kit.js";
import { countOf, feedbackOf, type Release } from "./notes.js";
import { type Body, withBody } from "./rewrite.js";

export function heldInFormat1(message: AIMessage): Release | undefined {
  const { held, ...stored } = kit.fieldsOf(kit.fieldsOf(message.response_metadata).toolgate);
  if (held === undefined) return undefined;
  const { body, results, ...said } = kit.fieldsOf(held);
  const note = kit.notRunNote({ ...stored, ...said });
  const { content, tool_calls: all, additional_kwargs, response_metadata } = kit.fieldsOf(body);
  const waiting = message.tool_calls ?? [];
  const calls = kit.objectsIn(all).filter(({ id, name }) => kit.nonEmpty(id) && kit.nonEmpty(name));
  const refused = calls.filter((call) => !waiting.some(({ id }) => id === call.id));
  // Each refused call gets a result, whatever became of the stored one, or it would wait to be run.
  const replies = refused.map(({ id, name }) => {
    const result = kit.objectsIn(results).find(({ tool_call_id }) => tool_call_id === id);
    const text = kit.nonEmpty(result?.content) ?? note.feedback ?? "";
    return new ToolMessage({ tool_call_id: `${id}`, name: `${name}`, content: text, status: "error" });
  });
  const whole: Body = {
    content: typeof content === "string" || Array.isArray(content) ? content : "",
    // A person may have edited a call that was not refused.
    tool_calls: calls.map((call) => ({
      ...(waiting.find(({ id }) => id === call.id) ?? { ...call, args: kit.fieldsOf(call.args) }),
    })),
    additional_kwargs: kit.fieldsOf(additional_kwargs),
    response_metadata: kit.fieldsOf(response_metadata),
  };
  const isWhole = calls.length > 0 && calls.length === refused.length + waiting.length;
  const turn = withBody(message, isWhole ? whole : ({ ...message } as Body), countOf(note));
  if (isWhole) return { turn, ids: replies.map(({ tool_call_id }) => tool_call_id), replies };
  return { turn, ids: [], replies: feedbackOf(note) };
}

/** The nodes that checkpoints of format 1 name. The second was there only where siblings run. */
export function format1Hooks(runsSiblings: boolean): object {
  const afterModel = {
    canJumpTo: ["model"],
    hook({ messages }: { messages: BaseMessage[] }): object | undefined {
      const last = messages.at(-1);
      const release =
        AIMessage.isInstance(last) && !last.tool_calls?.length ? heldInFormat1(last) : undefined;
      return release && { messages: [release.turn, ...release.replies], jumpTo: "model" };
    },
  };
  // The request is restored anyway, so this node has nothing left to do but be there.
  return { afterModel, ...(runsSiblings && { beforeModel: (): undefined => undefined }) };
}
