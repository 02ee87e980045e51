import * as kit from "../../kit.js";
import { loneReasoningRule, quoted } from "../shared/history.js";
import { textOrBlocks } from "../shared/replies.js";
import { isCall, isCutThought, isInput } from "./turn.js";

export function patch(
  step: kit.Fields,
  { id, name, arguments: input }: Pick<kit.Answer, "id" | "name" | "arguments">,
): kit.Fields {
  return kit.patched(step, { id, name, arguments: input });
}

export function resultOf(answer: kit.Answer): kit.Fields {
  const { id, name, ok } = answer;
  return {
    type: "function_result",
    call_id: id,
    name,
    result: textOrBlocks(answer),
    ...(!ok && { is_error: true }),
  };
}

const isResult = (step: unknown): boolean => kit.fieldsOf(step).type === "function_result";
const isStep = (part: unknown): boolean => isInput(kit.fieldsOf(part));
/** Besides steps, the input may hold a user's content as it is. */
const MEDIA = new Set<unknown>(["image", "audio", "video", "document"]);
const isModel = (step: kit.Fields): boolean =>
  Boolean(step.type) && !isStep(step) && step.type !== "text" && !MEDIA.has(step.type);
const MEDIA_KEYS = new Set([
  "type",
  "data",
  "uri",
  "mime_type",
  "resolution",
  "channels",
  "sample_rate",
  "name",
  "processing",
]);
const isMedia = (block: kit.Fields): boolean =>
  MEDIA.has(block.type) &&
  typeof (block.data ?? block.uri) === "string" &&
  Object.keys(block).every((key) => MEDIA_KEYS.has(key));
const holdsResults = ({ type, content }: kit.Fields): boolean =>
  type === "user_input" && Array.isArray(content) && content.some(isResult);

export const HISTORY: kit.HistoryForm = {
  isModel,
  continuesTurn: () => true,
  results: { comeFirst: true },

  partsOf: (step) => (holdsResults(step) ? (step.content as unknown[]) : [step]),
  withParts(parts, step) {
    if (!step || !holdsResults(step)) return parts;
    const content = parts.filter((part) => !isStep(part));
    return [...parts.filter(isStep), ...(content.length > 0 ? [{ ...step, content }] : [])];
  },

  callIn: (step) =>
    isCall(step) ? { id: step.id, name: step.name, body: { arguments: step.arguments } } : undefined,
  resultIn: (step) => (isResult(step) ? { id: step.call_id, name: step.name } : undefined),

  writeCall: patch,
  writeResult: (step, { id, name }) => ({ ...step, call_id: id, ...("name" in step && { name }) }),
  answer: (_, answer) => resultOf(answer),
  quote: ({ result }, ...labels) => [
    {
      type: "user_input",
      content: quoted(
        labels,
        result,
        (text) => ({ type: "text", text }),
        // A result may be any JSON, so a `type` alone does not make it media.
        isMedia,
      ),
    },
  ],

  rules: { "lone-reasoning": loneReasoningRule(isModel, isCutThought) },
};
