import * as ai from "ai";
import { looksTruncated, type StandardSchema, type ToolCall } from "../../index.js";
import * as kit from "../../kit.js";
import type { CallPart } from "./protocol.js";

/** A tool as the gate takes it. The gate checks objects, so one whose input is anything else has it under `value`. */
export interface SdkTool {
  spec: kit.EntryTool[1];
  isBoxed: boolean;
  /** The provider defines it, and writes its input. */
  isBuiltIn?: boolean;
}

type Issues = Extract<
  Awaited<ReturnType<StandardSchema["~standard"]["validate"]>>,
  { issues: object }
>["issues"];

const converted = new WeakMap<object, SdkTool | Promise<SdkTool>>();
const NO_SCHEMA = {};

/** A promise only if the tool's JSON Schema is one. Cached, since the gate knows schemas by their identity. */
export function toolOf({ inputSchema, type }: kit.Fields): SdkTool | Promise<SdkTool> {
  const key = inputSchema ?? NO_SCHEMA;
  const tool = converted.get(key) ?? convert(inputSchema);
  converted.set(key, tool);
  const isBuiltIn = type === "provider" || type === "provider-defined";
  const described = ({ spec, isBoxed }: SdkTool): SdkTool => ({
    // The provider passes on fields that the SDK's schema for a built-in does not list, such as `timeout_ms`.
    spec: isBuiltIn ? { ...spec, unknownKeys: "schema" } : spec,
    isBoxed,
    isBuiltIn,
  });
  return tool instanceof Promise ? tool.then(described) : described(tool);
}

/** For a tool that the gate was not given, and knows only from the request. */
export function toolOfJsonSchema(jsonSchema: object): SdkTool {
  return withBox(jsonSchema, undefined);
}

function convert(inputSchema: unknown): SdkTool | Promise<SdkTool> {
  // The library's own JSON Schema comes first, because the SDK's closes objects that are meant to be open.
  const own = kit.inputJsonSchema(inputSchema);
  if (own)
    return takesObject(own)
      ? { spec: { schema: inputSchema as object }, isBoxed: false }
      : withBox(own, inputSchema as StandardSchema);
  const { jsonSchema, validate } = ai.asSchema(inputSchema as ai.Schema);
  const schema = kit.fieldsOf(inputSchema)["~standard"]
    ? (inputSchema as StandardSchema)
    : validate && asStandard(validate);
  return "then" in jsonSchema && typeof jsonSchema.then === "function"
    ? Promise.resolve(jsonSchema).then((settled) => withBox(settled, schema))
    : withBox(jsonSchema, schema);
}

function takesObject(jsonSchema: object): boolean {
  const { type, anyOf, oneOf, properties } = kit.fieldsOf(jsonSchema);
  const branches = kit.objectsIn(anyOf ?? oneOf);
  if (type === undefined)
    return branches.length > 0
      ? branches.every(takesObject)
      : properties !== undefined || "$ref" in jsonSchema || "allOf" in jsonSchema;
  // A type that does not exist is left for the gate to report.
  return ![type]
    .flat()
    .some((one) => ["array", "string", "number", "integer", "boolean"].includes(`${one}`.toLowerCase()));
}

function withBox(jsonSchema: object, schema: StandardSchema | undefined): SdkTool {
  if (takesObject(jsonSchema))
    return { spec: schema ? { schema, jsonSchema } : { schema: jsonSchema }, isBoxed: false };
  // With an id of its own, its references still point into itself.
  const box = {
    type: "object",
    properties: { value: { $id: "toolgate:/input", ...jsonSchema } },
    required: ["value"],
  };
  if (!schema) return { spec: { schema: box }, isBoxed: true };
  const validate = async (input: unknown): Promise<{ value: unknown } | { issues: Issues }> => {
    const result = await schema["~standard"].validate(kit.fieldsOf(input).value);
    return result.issues
      ? { issues: result.issues.map(({ message, path = [] }) => ({ message, path: ["value", ...path] })) }
      : { value: { value: result.value } };
  };
  return {
    spec: { schema: { "~standard": { version: 1, vendor: "ai", validate } }, jsonSchema: box },
    isBoxed: true,
  };
}

function asStandard(validate: NonNullable<ai.Schema["validate"]>): StandardSchema {
  return {
    "~standard": {
      version: 1,
      vendor: "ai",
      async validate(value) {
        const result = await validate(value);
        return result.success ? { value: result.value } : { issues: issuesIn(result.error) };
      },
    },
  };
}

/** The SDK's own error quotes the whole payload, so the issues inside it are used where there are any. */
function issuesIn(error: Error): Issues {
  const issues = kit.objectsIn(kit.fieldsOf(error).issues ?? error.cause) as unknown as Issues;
  return issues.length > 0 ? issues : [{ message: error.message }];
}

export function callOf(
  { toolCallId, toolName, input, unfinished }: CallPart,
  tool: SdkTool | undefined,
): ToolCall {
  // Inside the box, a fence would read as a string in backticks.
  const isBoxed = tool?.isBoxed && !/^\s*`/.test(input);
  const call = kit.toCall(toolCallId, toolName, isBoxed ? `{"value":${input}}` : input);
  return unfinished || (isBoxed && looksTruncated(input)) ? { ...call, unfinished: true } : call;
}

/** The input to store for a call, given the text that the gate would store. */
export function inputOf(part: CallPart, text: string, tool: SdkTool | undefined): string {
  if (!tool?.isBoxed) return text;
  // Only the text shows that nothing changed, since `repairs` does not list what `prepare` did.
  return text === callOf(part, tool).arguments
    ? part.input
    : JSON.stringify(kit.strictObject(text)?.value ?? {});
}

/** Feedback that does not mention the box. */
export function feedbackFor(feedback: string, tool: SdkTool | undefined): string {
  // Input bounded by the length of feedback, which is at most 2,000 characters.
  return tool?.isBoxed
    ? feedback.replace(/^- "value": /gm, "- ").replace(/(?<=^- (?:each of (?:"[^"]*", )*)?")value\.?/gm, "")
    : feedback;
}
