// Which requests are gated, which pass, and which are turned down because their answer could not be checked.
import * as kit from "../../kit.js";
import type { InterceptedRequest } from "./request.js";

const CHAT_PATH = /\/chat\/completions\/?$/;
const OTHER_API_PATH =
  /(?:\/(?:responses|messages|interactions|converse|converse-stream|api\/chat)|generateContent)\/?$/i;
/** These take tools, and give only a count or a prompt. */
const COUNTING_PATH = /(?:count_tokens|input_tokens|countTokens|tokenize|apply-template)$/;
const CONVERSATION_KEYS = ["messages", "input", "contents", "assistant_id"];

/** The keys under which one API or another defines a tool that the client runs. */
const DEFINITION_KEYS = [
  ...["function", "custom", "parameters", "input_schema", "toolSpec"],
  ...["functionDeclarations", "function_declarations", "computerUse", "computer_use"],
];
/** The provider runs the tools whose type starts so, as in `web_search_preview`. */
const HOSTED_TYPES = [
  ...["web_search", "web_fetch", "file_search", "x_search", "browser_search", "google_", "url_context"],
  ...["code_interpreter", "code_execution", "image_generation", "mcp", "retrieval", "tool_search_tool"],
];

export function isModelPath(path: string): boolean {
  return CHAT_PATH.test(path) || OTHER_API_PATH.test(path);
}

/** Whether a model may answer a request with calls for the client to run. */
export function mayGetCalls({ path, body, text, headers }: InterceptedRequest): boolean {
  // A server may read what we cannot, such as Python's `NaN`.
  if (!body)
    return isModelPath(path) && (headers.has("content-encoding") || /"(?:tools|functions)"/.test(text));
  const isForModel = isModelPath(path) || CONVERSATION_KEYS.some((key) => key in body);
  if (!isForModel || COUNTING_PATH.test(path)) return false;
  const tools = [body.tools, kit.fieldsOf(body.toolConfig).tools].flatMap(kit.objectsIn);
  return tools.some(isRunByClient) || kit.objectsIn(body.functions).length > 0;
}

/** A type that is not known may be a new built-in tool for the client to run. */
function isRunByClient(tool: kit.Fields): boolean {
  const type = kit.nonEmpty(tool.type);
  if (type) return !HOSTED_TYPES.some((start) => type.startsWith(start));
  return DEFINITION_KEYS.some((key) => tool[key]);
}

/**
 * Why the calls that answer a request could not be checked, if they could not. The proxy's users read these words too,
 * and have no code to change.
 */
export function obstacleIn({ path, body, headers }: InterceptedRequest): string | undefined {
  const isCompressed = !body && headers.has("content-encoding");
  const compressLater = "compress it in the fetch that you give to gateFetch";
  if (!CHAT_PATH.test(path)) {
    const remedy = isCompressed ? compressLater : "use that API's adapter or your framework's entry";
    return (
      `the gate checks only Chat Completions, and this request ${body ? "has" : "may have"} tools for another API. ` +
      `Switch the client to Chat Completions, which it may call "OpenAI-compatible". In your own code, you can also ${remedy}.`
    );
  }
  if (isCompressed) return `the gate cannot read a compressed request. Send it plain, or ${compressLater}.`;
  if (!body) return "the gate cannot read this request, because its body is not valid JSON.";
  return Number(body.n) > 1
    ? 'the gate checks one answer at a time. Leave out "n", and send several requests.'
    : undefined;
}
