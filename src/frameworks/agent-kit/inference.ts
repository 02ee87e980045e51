// The request and the raw response of an agent's model, which no hook is shown in time.
import type { Message, Tool } from "@inngest/agent-kit";
import { messages } from "../../anthropic.js";
import { gemini } from "../../gemini.js";
import * as kit from "../../kit.js";
import { chat } from "../../openai.js";
import { withoutCalls } from "./output.js";
import { ANY_OBJECT, isZod4, jsonSchemaOf, type Schemas, schemaOf } from "./schemas.js";

/** The `AgenticModel` that agent-kit makes of a model for one run. */
export interface Parsers {
  requestParser(model: object, messages: Message[], tools: Tool.Any[], choice: string): kit.Fields;
  responseParser(raw: unknown): Message[];
}

/** What the failed rounds so far add to a request. */
export interface Retry {
  messages: readonly Message[];
  offers: readonly string[];
}

export const FIRST_TRY: Retry = { messages: [], offers: [] };
const MOST_QUOTED = 2000;

export class Inference {
  retry = FIRST_TRY;
  private model: kit.Fields = {};
  private toolChoice: string | undefined;
  /** The last response, until it has been taken. */
  private response: { raw: unknown; parsed: Message[] } | undefined;

  /** Takes over the parsers of one run. When observing, it only listens. */
  constructor(
    parsers: Parsers,
    private readonly schemas: Schemas,
    isObserving: boolean,
  ) {
    const { requestParser, responseParser } = parsers;
    parsers.requestParser = (model, history, tools, choice) => {
      this.model = kit.fieldsOf(model);
      this.toolChoice = choice;
      if (isObserving) return requestParser(model, history, tools, choice);
      // agent-kit can describe only a zod 4 schema, and throws at the zod 3 one that it makes for an MCP tool.
      const described = tools.map((tool) =>
        isZod4(tool.parameters) ? tool : { ...tool, parameters: undefined },
      );
      const request = requestParser(
        model,
        [...history, ...this.retry.messages],
        described as Tool.Any[],
        choice,
      );
      for (const [index, definition] of definitionsIn(request).entries())
        this.describe(definition, tools[index] as Tool.Any);
      return request;
    };
    parsers.responseParser = (raw) => {
      if (isObserving) {
        this.response = { raw, parsed: [] };
        return responseParser(raw);
      }
      // agent-kit's parser throws on broken arguments, so it must not see them.
      const parsed = kit.parseErrorReason(raw) ? [] : responseParser(withBlankArguments(raw));
      this.response = { raw, parsed };
      // Only the gate's `onResponse` puts calls back, so none runs if that hook is not called.
      return withoutCalls(parsed);
    };
  }

  /** The last response, once: as the gate takes it, and as agent-kit has parsed it. */
  take(): { turn: kit.ProviderTurn<unknown>; parsed: Message[] } | undefined {
    const { response } = this;
    this.response = undefined;
    return response && { turn: this.read(response.raw), parsed: response.parsed };
  }

  private read(raw: unknown): kit.ProviderTurn<unknown> {
    const { format, options } = this.model;
    const adapter = format === "anthropic" ? messages : format === "gemini" ? gemini : chat;
    const maxOutputTokens = kit.outputCapOf(kit.fieldsOf(kit.fieldsOf(options).defaultParameters));
    try {
      return adapter.read(raw as never, { maxOutputTokens, toolChoice: this.toolChoice });
    } catch (error) {
      if (!(error instanceof TypeError)) throw error;
      // agent-kit ignores the HTTP status, and takes a body for an error only if that has the key `error`.
      const words = kit.nonEmpty(kit.fieldsOf(raw).message) ?? JSON.stringify(raw);
      throw new Error(`The model's server gave no answer: ${words.slice(0, MOST_QUOTED)}`, { cause: raw });
    }
  }

  /** Gives a tool's definition the schema that agent-kit lacks, and `_confirm` after an offer. */
  private describe(definition: kit.Fields, tool: Tool.Any): void {
    const { offers } = this.retry;
    const missing = isZod4(tool.parameters) ? undefined : schemaOf(tool, this.schemas);
    if (!missing && !offers.includes(tool.name)) return;
    const isChat = "strict" in definition;
    const key =
      "input_schema" in definition ? "input_schema" : isChat ? "parameters" : "parametersJsonSchema";
    const schema = missing ? jsonSchemaOf(missing) : (definition.input_schema ?? definition.parameters);
    delete definition.parameters;
    definition[key] = schema ?? ANY_OBJECT;
    Object.assign(definition, kit.advertiseOffer(definition, key, offers), isChat && { strict: false });
  }
}

function definitionsIn(request: kit.Fields): kit.Fields[] {
  return kit
    .objectsIn(request.tools)
    .flatMap((one) => kit.objectsIn(one.functionDeclarations ?? [one.function ?? one]));
}

/** Only Chat Completions has arguments as text. */
function withBlankArguments(raw: unknown): unknown {
  const copy = structuredClone(raw);
  for (const { message } of kit.objectsIn(kit.fieldsOf(copy).choices))
    for (const call of kit.objectsIn(kit.fieldsOf(message).tool_calls))
      call.function = { ...kit.fieldsOf(call.function), arguments: "{}" };
  return copy;
}
