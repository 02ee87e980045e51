import type { LanguageModel, StopCondition, ToolSet } from "ai";
// As a namespace, so that an older version gets our error and not a missing export.
import * as ai from "ai";
import * as kit from "../../kit.js";
import { noteOn } from "./held.js";
import { gatedModel } from "./model.js";
import type { Model, Params } from "./protocol.js";
import { Step } from "./step.js";
import { type SdkTool, toolOf, toolOfJsonSchema } from "./tools.js";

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
 * Puts the gate into the Vercel AI SDK, version 6 or 7. Mastra takes the `model` of the result.
 *
 * @example
 * await generateText({ ...gateAiSdk({ model, tools, stopWhen: stepCountIs(10) }), prompt });
 */
export function gateAiSdk<Tools extends ToolSet>(
  { model, tools, stopWhen }: AiSdkSettings<Tools>,
  options?: kit.FrameworkOptions,
): GatedAiSdkSettings<Tools> {
  if (!kit.isFields(tools))
    throw new TypeError("toolgate: gateAiSdk takes { model, tools }, with tools by name.");
  if (typeof ai.asSchema !== "function")
    throw new TypeError("toolgate: gateAiSdk needs version 6 or 7 of the package ai.");
  const entry = new kit.Entry(options);
  const inner = resolved(model);
  const own = Object.entries(tools).filter(([, tool]) => !kit.fieldsOf(tool).isProviderExecuted);
  const known = new Map(own.map(([name, tool]) => [name, toolOf(tool)]));
  // Schemas that are promises must wait for the first step.
  const ready = [...known].flatMap(([name, tool]) =>
    tool instanceof Promise ? [] : [[name, tool.spec] as const],
  );
  entry.checkSetup(ready, own.length > 0 ? [...known.keys()] : undefined);

  async function offered({ tools: definitions = [] }: Params): Promise<Map<string, SdkTool>> {
    const found = new Map<string, SdkTool>();
    for (const { name, inputSchema } of definitions) {
      const tool = (await known.get(name)) ?? (inputSchema && toolOfJsonSchema(inputSchema));
      if (tool) found.set(name, tool);
    }
    return found;
  }

  const gated = gatedModel(inner, (params) => new Step(params, entry, () => offered(params), inner.modelId));
  return {
    model: gated as unknown as GatedAiSdkSettings<Tools>["model"],
    tools,
    ...(stopWhen !== undefined && { stopWhen: [stopWhen].flat().map(ignoringHeld) }),
    async experimental_repairToolCall({ toolCall }) {
      const note = noteOn(toolCall);
      if (note) throw new Error(note.feedback);
      return null;
    },
  };
}

/** A held call must not count as a call to its tool, and a round that stopped needs one more step for its notice. */
function ignoringHeld<Tools extends ToolSet>(condition: StopCondition<Tools>): StopCondition<Tools> {
  return ({ steps, ...rest }) => {
    if (steps.at(-1)?.toolCalls.some((call) => noteOn(call)?.notice)) return false;
    const seen = steps.map((step) => {
      const heldIds = step.toolCalls.filter(noteOn).map(({ toolCallId }) => toolCallId);
      if (heldIds.length === 0) return step;
      // A step's lists of calls are getters over its content.
      const content = step.content.filter(
        (part) => !heldIds.includes(kit.fieldsOf(part).toolCallId as string),
      );
      return Object.create(step, { content: { value: content } });
    });
    return condition({ ...rest, steps: seen });
  };
}

function resolved(model: LanguageModel): Model {
  const found =
    typeof model === "string"
      ? (globalThis.AI_SDK_DEFAULT_PROVIDER ?? ai.gateway).languageModel(model)
      : model;
  if (!["v2", "v3", "v4"].includes(found?.specificationVersion)) {
    throw new TypeError(
      "toolgate: gateAiSdk takes a model id, or a model of specification v2, v3 or v4 (AI SDK 5 to 7).",
    );
  }
  return found as unknown as Model;
}
