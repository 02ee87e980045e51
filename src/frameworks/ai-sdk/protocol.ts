// What versions 2 to 4 of the AI SDK's model interface share. Its own types differ between them.
import * as kit from "../../kit.js";

export interface Part extends kit.Fields {
  type: string;
}

export interface CallPart extends Part {
  toolCallId: string;
  toolName: string;
  input: string;
  providerMetadata?: kit.Fields;
}

export interface Message {
  role: string;
  content: string | Part[];
}

export interface Params {
  prompt: Message[];
  tools?: { name: string; id?: string; inputSchema?: object; strict?: boolean }[];
  toolChoice?: { type: string; toolName?: string };
  responseFormat?: { type: string };
  maxOutputTokens?: number;
  includeRawChunks?: boolean;
}

/** In version 2 the reason is a string and the counts are flat. */
export interface Finish {
  finishReason: { unified: string; raw: string | undefined } | string;
  usage: kit.Fields;
}

export interface Generated extends Finish {
  response?: kit.Fields;
  content: Part[];
  warnings: unknown[];
  /** Mastra's model router answers with a stream here too. */
  stream?: ReadableStream<Part>;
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

/** The SDK's word for the finish reason, and the provider's. Where the SDK has no word, the first is the second. */
export function reasonsOf({ finishReason }: Finish): {
  finishReason: string | undefined;
  rawFinishReason: string | undefined;
} {
  const { unified = finishReason, raw } = kit.fieldsOf(finishReason);
  const hasNoWord = unified === (typeof finishReason === "string" ? "unknown" : "other");
  return { finishReason: kit.nonEmpty(hasNoWord ? raw : unified), rawFinishReason: kit.nonEmpty(raw) };
}

export function countsOf({ usage }: Finish): {
  outputTokens: number | undefined;
  reasoningTokens: number | undefined;
} {
  const { outputTokens, reasoningTokens } = kit.fieldsOf(usage);
  const { total = outputTokens, reasoning = reasoningTokens } = kit.fieldsOf(outputTokens);
  return { outputTokens: kit.tokenCount(total), reasoningTokens: kit.tokenCount(reasoning) };
}

/** A finish that reports no reason and no tokens, in a model's own version. */
export function emptyFinish({ specificationVersion }: Model): Finish {
  return specificationVersion === "v2"
    ? { finishReason: "unknown", usage: { inputTokens: 0, outputTokens: 0, totalTokens: 0 } }
    : {
        finishReason: { unified: "other", raw: undefined },
        usage: { inputTokens: { total: 0 }, outputTokens: { total: 0 } },
      };
}

/** The finish of a request that ended in a server's parse error. It gives nothing for any other error. */
export function failedFinish(model: Model, error: unknown): Finish | undefined {
  const raw = kit.parseErrorReason(error);
  const finishReason = model.specificationVersion === "v2" ? raw : { unified: "error", raw };
  return raw && finishReason ? { ...emptyFinish(model), finishReason } : undefined;
}

/** The same finish with the word that steers the SDK's loop. The gate has judged the real one by then. */
export function steering(finish: Finish, unified: "stop" | "tool-calls"): Finish {
  const { finishReason, usage } = finish;
  return { finishReason: typeof finishReason === "string" ? unified : { ...finishReason, unified }, usage };
}
