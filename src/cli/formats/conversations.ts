// A request's body, in any built-in adapter's form. Every turn of the model's in its history counts.
import { messages } from "../../anthropic.js";
import { converse } from "../../bedrock.js";
import { gemini } from "../../gemini.js";
import * as kit from "../../kit.js";
import { chat } from "../../openai.js";
import type { Log, LoggedTurn, Reader } from "../log.js";
import { freeTextTools, isModelItem, itemsTurn } from "./items.js";
import { answerFrom } from "./results.js";

export function historyOf({ messages: listed, input, contents }: kit.Fields): unknown {
  return listed ?? input ?? contents;
}

export function definitionsOf({ tools, functions, config, toolConfig }: kit.Fields): unknown {
  return tools ?? functions ?? kit.fieldsOf(config).tools ?? kit.fieldsOf(toolConfig).tools;
}

export function isModels(message: kit.Fields): boolean {
  return message.role === "model" || isModelItem(message);
}

/** Gemini's API takes its fields in snake case too. */
function inCamelCase(parts: unknown): kit.Fields[] {
  return kit
    .objectsIn(parts)
    .map(({ function_call: functionCall, ...part }) => (functionCall ? { ...part, functionCall } : part));
}

function messageTurn(message: kit.Fields): Pick<LoggedTurn, "turn" | "ownTools"> {
  const content = kit.objectsIn(message.content);
  if (content.some(({ toolUse }) => toolUse)) return { turn: converse.read({ output: { message } }) };
  if (content.some(({ type }) => type === "tool_use"))
    return { turn: messages.read({ ...message, content }) };
  // Taking a framework's own form for a reply would pass its calls unseen.
  if (
    message.parts ||
    message.toolCalls ||
    content.some(({ type }) => /^(?:tool|function).?call$/i.test(kit.nonEmpty(type) ?? ""))
  )
    throw new TypeError("Its calls are in no provider's form.");
  const choice = { message, finish_reason: message.finish_reason };
  return { turn: chat.read({ choices: [choice] }), ownTools: freeTextTools(message.tool_calls) };
}

/** The turns of a run of the model's messages. */
function turnsOf(run: kit.Fields[], record: kit.Fields): Pick<LoggedTurn, "turn" | "ownTools">[] {
  if (run.length === 0) return [];
  if (record.messages) return run.map(messageTurn);
  if (record.input) return [itemsTurn(run)];
  return [
    {
      turn: gemini.read({
        candidates: [{ content: { parts: run.flatMap(({ parts }) => inCamelCase(parts)) } }],
      }),
    },
  ];
}

export function conversations(log: Log): Reader {
  return {
    take(record, line) {
      const history = historyOf(record);
      // A record with a type of its own is some agent's bookkeeping, which may repeat its messages.
      if (!Array.isArray(history) || /^(?:agent|turn)_end$/.test(kit.nonEmpty(record.type) ?? ""))
        return false;
      const listed = kit.objectsIn(history);
      if (
        listed.length > 0 &&
        !listed.some(({ role, type, parts }) => role ?? parts ?? (record.input && type))
      )
        return false;
      const facts = { line, model: record.model ?? record.modelId, definitions: definitionsOf(record) };
      let run: kit.Fields[] = [];
      for (const message of [...listed, {}]) {
        if (isModels(message)) {
          run.push(message);
          continue;
        }
        for (const turn of turnsOf(run, record)) log.addWhole({ ...facts, ...turn });
        run = [];
        answerFrom(log, [message]);
      }
      return true;
    },
  };
}
