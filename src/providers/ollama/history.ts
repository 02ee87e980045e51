import * as kit from "../../kit.js";

export function patch(
  call: kit.Fields,
  { id, name, arguments: input }: Pick<kit.Answer, "id" | "name" | "arguments">,
): kit.Fields {
  const body = kit.patched(kit.fieldsOf(call.function), { name, arguments: input ?? {} });
  return kit.patched(call, { function: body, ...(id && { id }) });
}

/** Ollama has no blocks, so those of `content()` are parts of a message: `{ content }` and `{ images }`. */
export function resultOf({ id, name, output, blocks }: kit.Answer): kit.Fields {
  const result: kit.Fields = { role: "tool", content: "", tool_name: name, ...(id && { tool_call_id: id }) };
  const texts = (blocks ?? [kit.resultText(output)]).flatMap((block) => {
    const { images, content, text } = kit.fieldsOf(block);
    if (Array.isArray(images)) kit.extend(result, "images", images);
    return kit.nonEmpty(content ?? text) ?? (images ? [] : kit.resultText(block));
  });
  return { ...result, content: texts.join("\n") };
}

/** The server checks no pairing, but a model misreads results that do not follow their calls. */
export const HISTORY: kit.HistoryForm = {
  isModel: ({ role }) => role === "assistant",
  results: { comeFirst: true },

  partsOf(message) {
    if (message.role !== "assistant") return [message];
    return Array.isArray(message.tool_calls) ? message.tool_calls : [];
  },
  withParts: (parts, message) =>
    message?.role === "assistant" ? [{ ...message, tool_calls: parts }] : parts,

  callIn({ id, function: body }) {
    const { name, arguments: input } = kit.fieldsOf(body);
    return { id, name, body: { arguments: input } };
  },
  resultIn: ({ role, tool_call_id: id, tool_name, name }) =>
    role === "tool" ? { id, name: tool_name ?? name } : undefined,

  writeCall: patch,
  writeResult: (result, { id, name }) => ({
    ...result,
    ...(id && { tool_call_id: id }),
    ...("tool_name" in result && { tool_name: name }),
    ...("name" in result && { name }),
  }),
  answer: (_, answer) => resultOf(answer),
  quote: ({ content, images }, opening, closing) => [
    {
      role: "user",
      content: [opening, kit.resultText(content), closing].join("\n"),
      ...(images !== undefined && { images }),
    },
  ],
};
