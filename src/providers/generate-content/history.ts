import * as kit from "../../kit.js";
import { blocksIn, quoted } from "../shared/history.js";

/** Of the blocks of `content()`, text goes into the response and media into its `parts`. */
export function resultOf({ id, name, ok, output, blocks: given }: kit.Answer): kit.Fields {
  const blocks = given && kit.objectsIn(given);
  const parts = blocks?.filter((block) => !("text" in block)) ?? [];
  const value = blocks?.flatMap((block) => block.text ?? []).join("\n") ?? resultValue(output);
  const response = ok ? { output: value } : { error: value };
  return { functionResponse: { ...(id && { id }), name, response, ...(parts.length > 0 && { parts }) } };
}

/** A result as a JSON value. Gemini takes a `$ref` key for a reference to a part and rejects it, so that goes as text. */
function resultValue(output: unknown): unknown {
  const text = kit.resultText(output);
  const isJson = typeof output !== "string" && !text.startsWith("(");
  return isJson && !text.includes('"$ref":') ? JSON.parse(text) : text;
}

// The API takes its fields in snake case too.
const callKey = (part: kit.Fields): string => (part.functionCall ? "functionCall" : "function_call");
const responseKey = (part: kit.Fields): string =>
  part.functionResponse ? "functionResponse" : "function_response";

const isModel = ({ role }: kit.Fields): boolean => role === "model";
const hasCalls = ({ parts }: kit.Fields): boolean =>
  kit.objectsIn(parts).some((part) => kit.isFields(part[callKey(part)]));

function withFields(part: kit.Fields, key: string, fields: kit.Fields): kit.Fields {
  return { ...part, [key]: kit.patched(kit.fieldsOf(part[key]), fields) };
}

function hasBadResponse(part: unknown): part is kit.Fields {
  const result = kit.isFields(part) && part[responseKey(part)];
  return kit.isFields(result) && !kit.isFields(result.response);
}

function withObjectResponse(part: unknown): unknown {
  if (!hasBadResponse(part)) return part;
  const output = kit.fieldsOf(part[responseKey(part)]).response ?? kit.resultText(undefined);
  return withFields(part, responseKey(part), { response: { output } });
}

export const HISTORY: kit.HistoryForm = {
  isModel,
  continuesTurn: hasCalls,
  results: { areTogether: true, needName: true },

  partsOf: ({ parts }) => blocksIn(parts),
  withParts: (parts, content) => [{ role: "user", ...content, parts }],

  callIn(part) {
    const call = part[callKey(part)];
    return kit.isFields(call) ? { id: call.id, name: call.name, body: { arguments: call.args } } : undefined;
  },
  resultIn(part) {
    const result = part[responseKey(part)];
    return kit.isFields(result) ? { id: result.id, name: result.name } : undefined;
  },

  writeCall: (part, { id, name, arguments: args }) =>
    withFields(part, callKey(part), { ...(id && { id }), name, args }),
  writeResult: (part, { id, name }) => withFields(part, responseKey(part), { ...(id && { id }), name }),
  answer: (_, answer) => resultOf(answer),
  quote(part, ...labels) {
    const { response, parts } = kit.fieldsOf(part[responseKey(part)]);
    const { output, ...others } = kit.fieldsOf(response);
    const said = output === undefined || Object.keys(others).length > 0 ? response : output;
    return quoted(
      labels,
      [kit.resultText(said), ...kit.objectsIn(parts)],
      (text) => ({ text }),
      () => true,
    );
  },

  rules: {
    "bad-result": kit.eachMessage((content) =>
      Array.isArray(content.parts) && content.parts.some(hasBadResponse)
        ? [{ ...content, parts: content.parts.map(withObjectResponse) }]
        : undefined,
    ),
    "empty-content": kit.eachMessage(({ role, parts }) =>
      role && blocksIn(parts ?? []).length === 0 ? [] : undefined,
    ),
    // A turn with calls needs a user's turn before it.
    "missing-user"(contents, { serverHeld }) {
      const end = contents.findIndex((content) => !isModel(content));
      const isFirst = !serverHeld && contents.slice(0, end === -1 ? undefined : end).some(hasCalls);
      return new Map(
        isFirst
          ? [[0, [{ role: "user", parts: [{ text: kit.EARLIER_TURNS }] }, contents[0] as kit.Fields]]]
          : [],
      );
    },
  },
};
