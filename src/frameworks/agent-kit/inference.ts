// The request and the raw response of an agent's model, which no hook is shown in time.
import { messages } from "../../anthropic.js";
import { gemini } from "../../gemini.js";
import * as kit from "../../kit.js";
import { chat } from "../../openai.js";

/** An agent, as far as the gate needs one. */
interface Owner {
  tools: ReadonlyMap<string, object>;
  tool_choice?: string | undefined;
  model?: object | undefined;
}

/** What agent-kit makes of a model for one run. */
interface Parsers {
  requestParser(model: object, messages: unknown, tools: kit.Fields[], choice: unknown): kit.Fields;
  responseParser(raw: unknown): unknown[];
}

const ANY_OBJECT = { type: "object" };
const byRun = new WeakMap<object, Inference>();
const wrappedAgents = new WeakSet<object>();

export class Inference {
  private model: object | undefined;
  private offers: readonly string[] = [];
  private parsers: Parsers | undefined;

  constructor(
    private readonly run: { defaultModel?: object | undefined },
    private readonly schemas: Readonly<Record<string, object>>,
    private readonly entry: kit.Entry,
  ) {
    byRun.set(run, this);
  }

  /**
   * agent-kit's parser throws on broken arguments before any hook, so it must not see them. The way to it leads
   * through a private method. In a version without that, broken text throws as it does without the gate.
   */
  prepare(agent: Owner, offers: readonly string[] = []): void {
    this.offers = offers;
    const { performInference } = kit.fieldsOf(agent);
    if (typeof performInference !== "function" || wrappedAgents.has(agent)) return;
    wrappedAgents.add(agent);
    kit.fieldsOf(agent).performInference = (parsers: Parsers, ...rest: object[]): unknown => {
      for (const one of rest) byRun.get(one)?.wrap(parsers);
      return performInference.call(agent, parsers, ...rest);
    };
  }

  toolsOf({ tools }: Owner): kit.EntryTool[] {
    return Array.from(tools, ([name, tool]) => [
      name,
      { schema: this.schemaOf(kit.fieldsOf(tool)) ?? ANY_OBJECT },
    ]);
  }

  /** The turn in a provider's raw response, whichever of agent-kit's formats it has. */
  read(agent: Owner, raw = "{}"): kit.ProviderTurn<unknown> {
    const model = kit.fieldsOf(this.model ?? agent.model ?? this.run.defaultModel);
    const given = kit.fieldsOf(kit.fieldsOf(model.options).defaultParameters);
    const response = JSON.parse(raw);
    const adapter = response.content !== undefined ? messages : response.choices ? chat : gemini;
    return adapter.read(response, { maxOutputTokens: kit.outputCapOf(given), toolChoice: agent.tool_choice });
  }

  private schemaOf({ name, mcp, parameters }: kit.Fields): object | undefined {
    if (Object.hasOwn(this.schemas, `${name}`)) return this.schemas[`${name}`];
    return (kit.fieldsOf(kit.fieldsOf(mcp).tool).inputSchema ?? parameters) as object | undefined;
  }

  private wrap(parsers: Parsers): void {
    if (this.parsers === parsers) return;
    this.parsers = parsers;
    const { requestParser, responseParser } = parsers;
    parsers.requestParser = (model, history, tools, choice) => {
      this.model = model;
      if (this.entry.isObserving) return requestParser(model, history, tools, choice);
      // agent-kit can describe only a zod 4 schema, and throws at the zod 3 one that it makes for an MCP tool.
      const described = tools.map((tool) =>
        "_zod" in kit.fieldsOf(tool.parameters) ? tool : { ...tool, parameters: undefined },
      );
      const request = requestParser(model, history, described, choice);
      const definitions = kit
        .objectsIn(request.tools)
        .flatMap((one) => kit.objectsIn(one.functionDeclarations ?? [one.function ?? one]));
      for (const [index, definition] of definitions.entries())
        this.describe(
          definition,
          described[index]?.parameters ? undefined : this.schemaOf(tools[index] ?? {}),
        );
      return request;
    };
    if (!this.entry.isObserving)
      parsers.responseParser = (raw) =>
        kit.parseErrorReason(raw) ? [] : responseParser(withBlankArguments(raw));
  }

  /** Gives a tool's definition the schema that agent-kit lacks, and `_confirm` after an offer. */
  private describe(definition: kit.Fields, missing: object | undefined): void {
    const isOffered = this.offers.includes(`${definition.name}`);
    if (!missing && !isOffered) return;
    const isChat = "strict" in definition;
    const key =
      "input_schema" in definition ? "input_schema" : isChat ? "parameters" : "parametersJsonSchema";
    const own = missing && ("~standard" in missing ? kit.inputJsonSchema(missing) : missing);
    const schema = own ?? kit.fieldsOf(definition.input_schema ?? definition.parameters ?? ANY_OBJECT);
    delete definition.parameters;
    definition[key] = schema;
    Object.assign(definition, kit.advertiseOffer(definition, key, this.offers), isChat && { strict: false });
  }
}

/** Only Chat Completions has arguments as text. */
function withBlankArguments(raw: unknown): unknown {
  const copy = structuredClone(raw);
  for (const { message } of kit.objectsIn(kit.fieldsOf(copy).choices))
    for (const call of kit.objectsIn(kit.fieldsOf(message).tool_calls))
      call.function = { ...kit.fieldsOf(call.function), arguments: "{}" };
  return copy;
}
