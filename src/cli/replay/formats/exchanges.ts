// A provider's response, alone or with its request. Only the response counts, since each request repeats earlier turns.
import { messages } from "../../../anthropic.js";
import { converse } from "../../../bedrock.js";
import { gemini, interactions } from "../../../gemini.js";
import * as kit from "../../../kit.js";
import { ollama } from "../../../ollama.js";
import { chat, responses } from "../../../openai.js";
import { objectIn } from "../json.js";
import type { FormatReader, Log } from "../log.js";
import { definitionsOf, historyOf, inCamelCase, isModels } from "./conversations.js";
import { freeTextTools } from "./items.js";
import { answerFrom } from "./results.js";

const GEMINI: Pick<kit.Adapter, "read"> = {
  read: (response, options) => gemini.read(inCamelCase(kit.fieldsOf(response)), options),
};

/** A body may be logged as JSON text. */
function bodyOf(value: unknown): kit.Fields | undefined {
  if (typeof value === "string") return objectIn(value);
  return kit.isFields(value) ? value : undefined;
}

function adapterFor(response: kit.Fields): Pick<kit.Adapter, "read"> | undefined {
  const { choices, output, candidates, steps, content, message } = response;
  if (Array.isArray(choices) || kit.parseErrorReason(response)) return chat;
  if (Array.isArray(output)) return responses;
  if (Array.isArray(candidates) || response.promptFeedback) return GEMINI;
  if (Array.isArray(steps)) return interactions;
  if (kit.fieldsOf(output).message) return converse;
  if (
    Array.isArray(content) &&
    ("stop_reason" in response || (response.type === "message" && "model" in response))
  )
    return messages;
  return kit.isFields(message) && "done" in response ? ollama : undefined;
}

export function exchanges(log: Log): FormatReader {
  return {
    take(record, line) {
      const given = record.response ?? record.completion;
      const response = bodyOf(given) ?? record;
      const request = bodyOf(record.request) ?? (response === record ? {} : record);
      const history = kit.objectsIn(historyOf(request));
      const adapter = adapterFor(response);
      // A request that failed still shows what became of earlier calls.
      if (!adapter && !(record.request && (response.error || record.error))) return false;
      log.passOver(record.request, historyOf(request));
      const newest = history.findLastIndex(isModels) + 1;
      answerFrom(log, history.slice(newest));
      // The log may lack the request that first had a result. Only an id can tell whose an older one is.
      answerFrom(
        { answer: ({ id }, outcome) => log.answer({ id }, outcome) },
        history.slice(0, newest).reverse(),
      );
      if (!adapter) return true;
      const toolChoice = request.tool_choice as kit.ReadOptions["toolChoice"];
      const turn = adapter.read(response as never, { maxOutputTokens: kit.outputCapOf(request), toolChoice });
      log.passOver(given);
      log.addWhole(response, {
        turn,
        line,
        model: turn.model ?? request.model ?? request.modelId,
        definitions: definitionsOf({ tools: response.tools, ...request }, response.output),
        ownTools: freeTextTools(response.output ?? kit.fieldsOf(turn.message).tool_calls),
      });
      return true;
    },
  };
}
