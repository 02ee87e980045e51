import { gateway, type LanguageModel, type StopCondition, type ToolSet } from "ai";
import { fields } from "../adapters/common/wire.js";
import { isObject } from "../json.js";
import { noteOn } from "./ai-sdk/held.js";
import { gatedModel } from "./ai-sdk/model.js";
import type { Model, Params } from "./ai-sdk/protocol.js";
import { specOf } from "./ai-sdk/tools.js";
import type { FrameworkOptions } from "./common/options.js";
import { Referee, type Spec, type Specs } from "./common/referee.js";

export type { FrameworkOptions };

/** What `gateAiSdk` takes: the settings of the same names in `generateText`, `streamText` or an agent. */
export interface AiSdkSettings<Tools extends ToolSet> {
  model: LanguageModel;
  tools: Tools;
  stopWhen?: StopCondition<NoInfer<Tools>> | StopCondition<NoInfer<Tools>>[] | undefined;
}

/** What `gateAiSdk` gives. Spread all of it into the call. */
export interface GatedAiSdkSettings<Tools extends ToolSet> {
  model: Exclude<LanguageModel, string>;
  tools: Tools;
  /** Absent if none was given, so that the SDK's own default holds. */
  stopWhen?: StopCondition<Tools>[];
  /** Puts the gate's feedback into the error of a call that did not run. Both versions read this name. */
  experimental_repairToolCall: (options: { toolCall: object }) => Promise<null>;
}

/**
 * Puts the gate into the Vercel AI SDK, version 6 or 7.
 *
 * @example
 * await generateText({ ...gateAiSdk({ model, tools, stopWhen: stepCountIs(10) }), prompt });
 */
export function gateAiSdk<Tools extends ToolSet>(
  { model, tools, stopWhen }: AiSdkSettings<Tools>,
  options?: FrameworkOptions,
): GatedAiSdkSettings<Tools> {
  if (!isObject(tools))
    throw new TypeError("toolgate: gateAiSdk takes { model, tools }, with tools by name.");
  const referee = new Referee(options);
  const inner = resolved(model);
  const own = Object.entries(tools).filter(([, tool]) => !fields(tool).isProviderExecuted);
  const specs = new Map(own.map(([name, tool]) => [name, specOf(tool)]));
  referee.requireAliasesAmong([...specs.keys()]);
  // So that a broken schema throws now. Those that are promises must wait for the first step.
  if (!options?.onInvalidTool)
    referee.gateFor([...specs].filter(([, spec]) => !(spec instanceof Promise)) as Specs);

  /** Only the tools that this step offers may run. */
  async function offered({ tools: definitions = [] }: Params): Promise<Specs> {
    const found: [string, Spec][] = [];
    for (const { name, inputSchema } of definitions) {
      const spec = (await specs.get(name)) ?? (inputSchema && { schema: inputSchema });
      if (spec) found.push([name, spec]);
    }
    return found;
  }

  const gated = gatedModel(inner, async (params) => ({
    referee,
    gate: referee.gateFor(await offered(params)),
    model: inner.modelId,
    canStop: stopWhen !== undefined,
  }));
  const hasStopped: StopCondition<Tools> = ({ steps }) =>
    steps.at(-1)?.toolCalls.some((call) => noteOn(call)?.notice) ?? false;

  return {
    model: gated as unknown as GatedAiSdkSettings<Tools>["model"],
    tools,
    ...(stopWhen !== undefined && { stopWhen: [hasStopped, ...[stopWhen].flat()] }),
    async experimental_repairToolCall({ toolCall }) {
      const note = noteOn(toolCall);
      if (note) throw new Error(note.feedback);
      return null;
    },
  };
}

function resolved(model: LanguageModel): Model {
  const found =
    typeof model === "string" ? (globalThis.AI_SDK_DEFAULT_PROVIDER ?? gateway).languageModel(model) : model;
  if (!["v3", "v4"].includes(found?.specificationVersion)) {
    throw new TypeError(
      "toolgate: gateAiSdk takes a model id, or a model from a provider for AI SDK 6 or 7.",
    );
  }
  return found as unknown as Model;
}
