// A request's body, in any built-in adapter's form. Every turn of the model's in its history counts.
import { messages } from "../../../anthropic.js";
import { converse } from "../../../bedrock.js";
import { gemini } from "../../../gemini.js";
import * as kit from "../../../kit.js";
import { chat } from "../../../openai.js";
import type { FormatReader, Log, LoggedTurn } from "../log.js";
import { freeTextTools, isModelItem, itemsTurn } from "./items.js";
import { answerFrom } from "./results.js";

export function historyOf({ messages: listed, input, contents }: kit.Fields): unknown {
  return listed ?? input ?? contents;
}

/** The tools of a request. In Responses, items of its history or of its response may add more. */
export function definitionsOf(
  { tools, functions, config, toolConfig, input }: kit.Fields,
  output?: unknown,
): unknown {
  const listed = tools ?? functions ?? kit.fieldsOf(config).tools ?? kit.fieldsOf(toolConfig).tools;
  const added = [...kit.objectsIn(input), ...kit.objectsIn(output)]
    .filter(({ type }) => type === "additional_tools" || type === "tool_search_output")
    .flatMap((item) => kit.objectsIn(item.tools));
  return added.length > 0 ? [...kit.objectsIn(listed), ...added] : listed;
}

export function isModels(message: kit.Fields): boolean {
  return message.role === "model" || isModelItem(message);
}

/** The keys of a Gemini response whose values have keys of the API's own. */
const GEMINI_HOLDERS = new Set(["candidates", "content", "parts", "usageMetadata"]);

/** Gemini's Python SDK writes its fields in snake case, with nulls, and the API takes them so. */
export function inCamelCase(fields: kit.Fields): kit.Fields {
  const inner = (value: unknown): unknown =>
    Array.isArray(value) ? value.map(inner) : kit.isFields(value) ? inCamelCase(value) : value;
  return Object.fromEntries(
    Object.entries(fields).flatMap(([key, value]) => {
      const name = key.replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase());
      return value === null ? [] : [[name, GEMINI_HOLDERS.has(name) ? inner(value) : value]];
    }),
  );
}

const KNOWN_BLOCK = /text|thinking|reasoning|refusal|image|audio|document|file|reference|tool_use$|_result$/;
const isUnknownBlock = ({ type }: kit.Fields): boolean => typeof type === "string" && !KNOWN_BLOCK.test(type);

function messageTurn(message: kit.Fields): Pick<LoggedTurn, "turn" | "ownTools"> {
  const content = kit.objectsIn(message.content);
  if (content.some(({ toolUse }) => toolUse)) return { turn: converse.read({ output: { message } }) };
  if (content.some(({ type }) => type === "tool_use"))
    return { turn: messages.read({ ...message, content }) };
  // Taking a framework's own form for a reply would pass its calls unseen.
  if (message.parts || content.some(isUnknownBlock)) throw new TypeError("It is in no provider's form.");
  const choice = { message, finish_reason: message.finish_reason };
  return { turn: chat.read({ choices: [choice] }), ownTools: freeTextTools(message.tool_calls) };
}

/** The turn of a run of the model's items or contents. */
function runTurn(run: kit.Fields[], record: kit.Fields): Pick<LoggedTurn, "turn" | "ownTools"> {
  if (record.input) return itemsTurn(run);
  const parts = run.flatMap((content) => kit.objectsIn(content.parts));
  return { turn: gemini.read(inCamelCase({ candidates: [{ content: { parts } }] })) };
}

export function conversations(log: Log): FormatReader {
  return {
    take(record, line) {
      const history = historyOf(record);
      if (!Array.isArray(history)) return false;
      const listed = kit.objectsIn(history);
      if (
        listed.length > 0 &&
        !listed.some(({ role, type, parts }) => role ?? parts ?? (record.input && type))
      )
        return false;
      const facts = { line, model: record.model ?? record.modelId, definitions: definitionsOf(record) };
      // In a request, this only chooses a tool.
      log.passOver(record.function_call, record.tool_choice);
      let run: kit.Fields[] = [];
      for (const message of [...listed, {}]) {
        if (isModels(message)) {
          run.push(message);
          continue;
        }
        if (record.messages) for (const said of run) log.addWhole(said, { ...facts, ...messageTurn(said) });
        else if (run.length > 0) log.addWhole(run, { ...facts, ...runTurn(run, record) });
        run = [];
        answerFrom(log, [message]);
      }
      return true;
    },
  };
}
