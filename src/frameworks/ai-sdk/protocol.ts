import type { JsonObject } from "../../json.js";

// What versions 3 and 4 of the AI SDK's model interface share. Its own types differ between the two.

export interface Part extends JsonObject {
  type: string;
}

export interface CallPart extends Part {
  toolCallId: string;
  toolName: string;
  input: string;
  providerMetadata?: JsonObject;
}

export interface Message {
  role: string;
  content: string | Part[];
}

export interface Params {
  prompt: Message[];
  tools?: { name: string; inputSchema?: object }[];
  maxOutputTokens?: number;
}

export interface Ending {
  finishReason: { unified: string; raw: string | undefined };
  usage: { inputTokens: JsonObject; outputTokens: { total?: number | undefined } };
}

export interface Generated extends Ending {
  content: Part[];
  warnings: unknown[];
}

export interface Model {
  readonly specificationVersion: string;
  readonly provider: string;
  readonly modelId: string;
  readonly supportedUrls: unknown;
  doGenerate(params: Params): PromiseLike<Generated>;
  doStream(params: Params): PromiseLike<{ stream: ReadableStream<Part> }>;
}

/** Calls that the provider has run itself are left alone. */
export function isClientCall(part: Part): part is CallPart {
  return part.type === "tool-call" && !part.providerExecuted;
}
