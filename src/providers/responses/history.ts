import * as kit from "../../kit.js";
import { loneReasoningRule, quoted } from "../shared/history.js";
import { textOrBlocks } from "../shared/replies.js";
import { denialRule, withoutForeignId, withoutOrphanedIds } from "./rules.js";
import { isCall, isOtherCall } from "./turn.js";

export function patch(
  item: kit.Fields,
  { id, name, arguments: text }: Pick<kit.Answer, "id" | "name" | "arguments">,
): kit.Fields {
  const body =
    item.type === "function_call" ? { arguments: text } : { input: kit.nonEmpty(item.input) ?? "" };
  return kit.patched(withoutForeignId(item), { call_id: id, name, ...body });
}

/** The output of a function or custom call. */
export function resultOf({ type, caller }: kit.Fields, answer: kit.Answer): kit.Fields {
  return {
    type: type === "custom_tool_call" ? "custom_tool_call_output" : "function_call_output",
    call_id: answer.id,
    output: textOrBlocks(answer),
    ...(kit.isFields(caller) && { caller }),
  };
}

/** The calls that need an output of their own type, and its fields where text can be one. */
const OWN_OUTPUTS = new Map<unknown, ((text: unknown) => kit.Fields) | undefined>([
  // An exit code would claim to know how the command ended.
  ["shell_call", (stderr) => ({ output: [{ stdout: "", stderr, outcome: { type: "timeout" } }] })],
  ["local_shell_call", (output) => ({ output })],
  ["apply_patch_call", (output) => ({ status: "failed", output })],
  ["computer_call", undefined],
]);
const KINDS_OF_OUTPUT = new Map<unknown, string>(
  Array.from(OWN_OUTPUTS.keys(), (type) => [`${type}_output`, `${type}`]),
);
/** xAI runs its own searches, and reports them as custom calls with no output. */
const XAI_SEARCH = /^x_(?:\w+_search|thread_fetch)$/;

const typeOf = ({ type }: kit.Fields): string => kit.nonEmpty(type) ?? "";

/** A tool search has no name. This one keeps its output from being taken for a function's where ids are blank. */
const searchName = (item: kit.Fields): string | undefined =>
  typeOf(item).startsWith("tool_search_") ? "tool_search" : undefined;

/** The output of a hosted program or tool search is the server's own. */
function isOutput(item: kit.Fields): boolean {
  if (item.type === "function_call_output") return true;
  return (
    typeOf(item).endsWith("_call_output") ||
    (item.type === "tool_search_output" && item.execution === "client")
  );
}

function isModel(item: kit.Fields): boolean {
  if (item.role !== undefined) return item.role === "assistant";
  if (isCall(item)) return true;
  return item.type === undefined || item.type === null
    ? "id" in item
    : !isOutput(item) && item.type !== "mcp_approval_response";
}

export const HISTORY: kit.HistoryForm = {
  isModel,
  continuesTurn: () => true,
  isReference: ({ type, role }) => role === undefined && (type ?? "item_reference") === "item_reference",
  results: {},
  names: /^[\w-]+$/,

  partsOf: (item) => [item],
  withParts: (items) => items,

  callIn(item) {
    const { call_id: id, name, async } = item;
    if (item.type === "function_call")
      return { id, name, body: { arguments: item.arguments }, isOptional: async === true };
    if (isCall(item))
      return { id, name, body: {}, isOptional: async === true || XAI_SEARCH.test(kit.nonEmpty(name) ?? "") };
    if (!typeOf(item).endsWith("_call")) return undefined;
    const isOptional = async === true || !isOtherCall(item);
    return isOptional && !id
      ? undefined
      : {
          id,
          name: searchName(item),
          kind: OWN_OUTPUTS.has(item.type) ? typeOf(item) : undefined,
          isOptional,
        };
  },
  resultIn(item) {
    if (!isOutput(item)) return undefined;
    // The output of a local shell call has its call's id under `id`.
    const id = item.type === "local_shell_call_output" ? (item.call_id ?? item.id) : item.call_id;
    return { id, name: searchName(item) ?? item.name, kind: KINDS_OF_OUTPUT.get(item.type) };
  },

  writeCall: (item, call) => (isCall(item) ? patch(item, call) : { ...item, call_id: call.id }),
  writeResult: (item, { id, name }) => ({
    ...item,
    [item.type === "local_shell_call_output" && !item.call_id ? "id" : "call_id"]: id,
    ...(kit.nonEmpty(item.name) && name && { name }),
  }),
  answer(call, answer) {
    if (isCall(call) || call.type === "tool_search_call") return resultOf(call, answer);
    const fields = OWN_OUTPUTS.get(call.type)?.(answer.output);
    const id = call.type === "local_shell_call" ? { id: answer.id } : { call_id: answer.id };
    return (
      fields && {
        type: `${call.type}_output`,
        ...id,
        ...fields,
        ...(kit.isFields(call.caller) && { caller: call.caller }),
      }
    );
  },
  quote(item, ...labels) {
    const { type, ...image } = kit.fieldsOf(item.output);
    const output =
      type === "computer_screenshot"
        ? { detail: "auto", ...image, type: "input_image" }
        : (item.output ?? item);
    const isMedia = (block: kit.Fields): boolean =>
      block.type === "input_image" || block.type === "input_file";
    return [
      {
        type: "message",
        role: "user",
        content: quoted(labels, output, (text) => ({ type: "input_text", text }), isMedia),
      },
    ];
  },

  rules: {
    // The API rejects a reasoning item with an id unless an item of the model's follows it.
    "lone-reasoning": loneReasoningRule(
      isModel,
      ({ type }) => type === "reasoning",
      ({ id }) => Boolean(id),
    ),
    "bad-id": kit.eachMessage((item) =>
      withoutForeignId(item) === item ? undefined : [withoutForeignId(item)],
    ),
    "missing-reasoning": withoutOrphanedIds,
    "missing-approval": denialRule(isModel),
  },
};
