// Finds whatever looks like a tool call in a record, in any framework's spelling. A reader knows only some forms, so
// this is the check on it: a trace that it did not account for makes the record unread.
import type { ToolCall } from "../../index.js";
import * as kit from "../../kit.js";

/** A `type` or a key such as `tool_use`, `toolCalls`, `function_call` or `tool-invocation`. */
const CALL_WORD = /^(?:custom_)?(?:tool|function)[_-]?(?:call|use|invocation)s?$/i;
/** A word for a call as a key or a tag, inside text. */
const CALL_WORD_IN_TEXT = /["<](?:tool|function)_?(?:call|use)/i;
const STARTS_AS_DATA = /^(?:[[{<]|data:|event:)/;
const NAME_KEYS = ["name", "tool", "tool_name", "toolName", "function_name", "toolCallId"];
const ARGUMENT_KEYS = ["arguments", "args", "input", "tool_input", "tool_args", "params"];

/** These keys hold definitions, results or a person's words, which may look like anything. */
const DEFINITION_KEYS = new Set(["tools", "functions", "toolsAdded", "tool_definitions", "schema"]);
const RESULT_KEYS = new Set(["functionResponse", "function_response", "toolResult"]);
const PROSE_KEYS = new Set([
  "content",
  "text",
  "output_text",
  "thinking",
  "reasoning",
  "reasoning_content",
  "prompt",
]);
/** A result, or a call to one of a provider's own tools. */
const NOT_FOR_THE_GATE = /(?:_result|_call_output|_search_output|_call)$|^(?:server|mcp)_/;

/** The values that look like calls, in their order. Nothing inside `known` is looked at. */
export function tracesIn(value: unknown, known?: ReadonlySet<unknown>): unknown[] {
  if (known?.has(value)) return [];
  if (typeof value === "string")
    return STARTS_AS_DATA.test(value) && CALL_WORD_IN_TEXT.test(value) ? [value] : [];
  if (Array.isArray(value)) return value.flatMap((item) => tracesIn(item, known));
  if (!kit.isFields(value)) return [];
  const type = kit.nonEmpty(value.type) ?? "";
  if (CALL_WORD.test(type)) return [value];
  if (NOT_FOR_THE_GATE.test(type)) return [];
  if (hasName(value) && hasArguments(value) && value.role === undefined) return [value];
  return Object.entries(value).flatMap(([key, held]) => {
    if (DEFINITION_KEYS.has(key) || RESULT_KEYS.has(key) || known?.has(held)) return [];
    if (!CALL_WORD.test(key))
      return typeof held === "string" && PROSE_KEYS.has(key) ? [] : tracesIn(held, known);
    // Some servers repeat a call in the field of the older `functions` API.
    const isRepeat = key === "function_call" && kit.objectsIn(value.tool_calls).length > 0;
    return isRepeat ? [] : [held].flat().filter(mayBeCall);
  });
}

/** Under a call's key, anything may be one, except a count, a setting such as `"auto"`, a blank or a server's own. */
function mayBeCall(value: unknown): boolean {
  if (typeof value === "string") return /[{(]/.test(value);
  return kit.isFields(value) && Object.values(value).some(Boolean) && value.type !== "server_tool_use";
}

const hasName = (fields: kit.Fields): boolean => NAME_KEYS.some((key) => kit.nonEmpty(fields[key]));
const hasArguments = (fields: kit.Fields): boolean =>
  ARGUMENT_KEYS.some((key) => (fields[key] ?? null) !== null);

/** Whether these calls are all that a model said, and no name or arguments stood under a key that was not read. */
export function accountsFor(said: unknown, calls: readonly ToolCall[]): boolean {
  const traces = tracesIn(said);
  return (
    traces.length <= calls.length &&
    traces.every((trace, at) => {
      const { name, arguments: input } = calls[at] as ToolCall;
      const outer = kit.fieldsOf(trace);
      const bodies = [outer, kit.fieldsOf(outer.function)];
      const isBlank = !name && input === undefined;
      const lacksArguments =
        input === undefined && bodies.some((body) => hasArguments(body) || body.parameters);
      return !isBlank && !lacksArguments && (name || !bodies.some(hasName));
    })
  );
}
