import * as kit from "../../kit.js";

/** The formats that every provider takes. Any other would get the whole request rejected. */
const COMMON_IMAGE = /^image\/(?:png|jpeg|gif|webp)$/;
const BASE64 = /^[A-Za-z\d+/]+={0,2}$/;

/**
 * Makes a handler's result from that of `client.callTool`. Text, images and structured content then reach any
 * provider in its own form. A result with `isError` is thrown, which `runRound` reports as the tool's failure.
 *
 * @example
 * await runRound(round, async (args, { call }) => mcpResult(await client.callTool({ name: call.name, arguments: args })));
 */
export function mcpResult(result: object): unknown {
  if (!kit.isFields(result) || "then" in result)
    kit.wrongShape("mcpResult", "the awaited result of callTool()");
  if (result.task || (result.resultType ?? "complete") !== "complete")
    throw new kit.NoAnswer("the server started a task or asked for input, and gave no result");
  const { content, structuredContent: structured, isError } = result;
  // A block of blank text is rejected by some providers.
  const given = kit
    .objectsIn(content)
    .map(partOf)
    .filter((part) => typeof part !== "string" || part.trim() !== "");
  const isStructured = structured !== undefined && structured !== null;
  const json = JSON.stringify(structured);
  // Servers repeat structured content as text, for older clients.
  const others = given.filter((part) => !isStructured || typeof part !== "string" || !repeats(part, json));
  const parts = isStructured ? [...others, json] : others;
  const text = parts.map((part) => (typeof part === "string" ? part : notShown(part.mimeType))).join("\n");
  if (isError) throw new kit.ToolError(text, { cause: result });
  if (others.length === 0) return structured ?? undefined;
  return parts.every((part) => typeof part === "string") ? text : kit.portableContent(parts);
}

function partOf(block: kit.Fields): string | kit.Image {
  const { type, text, data, blob, mimeType, uri } = { ...block, ...kit.fieldsOf(block.resource) };
  if (typeof text === "string") return type === "resource" ? `${uri}:\n${text}` : text;
  const bytes = kit.nonEmpty(data ?? blob);
  if (!bytes) return kit.resultText(block);
  const isImage = COMMON_IMAGE.test(`${mimeType}`) && BASE64.test(bytes) && bytes.length % 4 === 0;
  return isImage
    ? { mimeType: mimeType as string, data: bytes }
    : notShown([mimeType, uri].filter(Boolean).join(" "));
}

function notShown(what: string): string {
  return `[${what || "data"}, which cannot be shown here]`;
}

/** A long number may have lost digits in the structured copy, and then the text is no repeat. */
function repeats(text: string, json: string): boolean {
  return !/\d{16}/.test(text) && JSON.stringify(kit.strictObject(text)) === json;
}
