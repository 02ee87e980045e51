import type { LanguageModel, StopCondition, ToolSet } from "ai";
// As a namespace, so that an older version gets our error and not a missing export.
import * as ai from "ai";
import * as kit from "../../kit.js";
import { watchedTools } from "./bypass.js";
import { noteOn } from "./held.js";
import { gatedModel, isGated, withoutGate } from "./model.js";
import { ModelCall } from "./model-call.js";
import type { Model, Params } from "./protocol.js";
import { asSent } from "./sent-schema.js";
import { type SdkTool, toolOf } from "./tools.js";

/** What `gateAiSdk` needs of the settings of `generateText`, `streamText` or an agent. It passes on any others. */
export interface AiSdkSettings<Tools extends ToolSet> {
  model: LanguageModel;
  tools: Tools;
  stopWhen?: StopCondition<NoInfer<Tools>> | StopCondition<NoInfer<Tools>>[] | undefined;
}

/** The SDK's own settings, so that a callback written among them has its types. */
type KnownSettings<Tools extends ToolSet> = Partial<
  Omit<Parameters<typeof ai.generateText<Tools>>[0], keyof AiSdkSettings<Tools>>
>;

/** What `gateAiSdk` gives. Spread all of it into the call. */
export interface GatedAiSdkSettings<Tools extends ToolSet> {
  model: Exclude<LanguageModel, string>;
  tools: Tools;
  /** Absent if none was given, so that the SDK's own default holds. */
  stopWhen?: StopCondition<Tools>[];
  /** Puts the gate's feedback into the error of a call that did not run. Absent when observing. */
  experimental_repairToolCall: (options: { toolCall: object }) => Promise<null>;
}

/**
 * Puts the gate into the Vercel AI SDK, version 6 or 7. Mastra takes the `model` of the result.
 * A sub-agent that a tool starts needs a gate of its own.
 *
 * @example
 * await generateText({ ...gateAiSdk({ model, tools, stopWhen: stepCountIs(10) }), prompt });
 */
export function gateAiSdk<Tools extends ToolSet, Others extends object = object>(
  settings: AiSdkSettings<Tools> & NoInfer<KnownSettings<Tools>> & Others,
  options?: kit.FrameworkOptions,
): GatedAiSdkSettings<Tools> & Omit<Others, keyof GatedAiSdkSettings<Tools>>;
export function gateAiSdk<Tools extends ToolSet>(
  { model, tools, stopWhen, ...others }: AiSdkSettings<Tools>,
  options?: kit.FrameworkOptions,
): object {
  if (!kit.isFields(tools))
    throw new TypeError("toolgate: gateAiSdk takes { model, tools }, with tools by name.");
  if (typeof ai.asSchema !== "function")
    throw new TypeError("toolgate: gateAiSdk needs version 6 or 7 of the package ai.");
  const entry = new kit.Entry(options);

  const own = Object.entries(tools).filter(([, tool]) => !kit.fieldsOf(tool).isProviderExecuted);
  const known = new Map(own.map(([name, tool]) => [name, toolOf(tool)]));
  // Schemas that are promises must wait for the first step.
  const ready = [...known].flatMap(([name, tool]) =>
    tool instanceof Promise ? [] : [[name, tool.spec] as const],
  );
  entry.checkSetup(ready, own.length > 0 ? [...known.keys()] : undefined);

  async function offered({ tools: definitions = [] }: Params): Promise<Map<string, SdkTool>> {
    const found = new Map<string, SdkTool>();
    for (const { name, inputSchema, strict } of definitions) {
      const tool = asSent(await known.get(name), inputSchema);
      // Neither a strict tool nor a boxed one has room for a further key.
      if (tool)
        found.set(name, strict || tool.isBoxed ? { ...tool, spec: { ...tool.spec, confirm: false } } : tool);
    }
    return found;
  }

  function gated(given: LanguageModel): Model {
    // Two gates in a row would take the inner one's stand-ins for calls to an unknown tool.
    const inner = withoutGate(resolved(given));
    return gatedModel(inner, (params) => new ModelCall(params, entry, () => offered(params), inner.modelId));
  }

  /** A hook that may choose another model, which then gets the gate too. */
  const choosingGated =
    (hook: (...args: unknown[]) => unknown) =>
    async (...args: unknown[]) => {
      const result = await hook(...args);
      const chosen = kit.fieldsOf(result).model as LanguageModel | undefined;
      return chosen && !isGated(chosen) ? { ...kit.fieldsOf(result), model: gated(chosen) } : result;
    };
  const hooks = Object.entries(others).flatMap(([name, hook]) =>
    CHOOSES_MODEL.includes(name) && typeof hook === "function"
      ? [[name, choosingGated(hook as () => unknown)]]
      : [],
  );

  const conditions = stopWhen === undefined ? undefined : [stopWhen].flat();
  const settings = { ...others, ...Object.fromEntries(hooks), model: gated(model), tools };
  if (entry.isObserving) return { ...settings, ...(conditions && { stopWhen: conditions }) };
  return {
    ...settings,
    tools: watchedTools(tools),
    ...(conditions && { stopWhen: conditions.map(ignoringHeld) }),
    // Version 7 prefers the second name. Any other repair could revive a refused call.
    experimental_repairToolCall: explainHeld,
    repairToolCall: explainHeld,
  };
}

const CHOOSES_MODEL = ["prepareStep", "experimental_prepareStep", "prepareCall"];

/** The SDK would report that there is no tool of the stand-in's name, or wrap what is thrown here in words of its own. */
async function explainHeld({ toolCall, error }: { toolCall: object; error?: unknown }): Promise<null> {
  const note = noteOn(toolCall);
  if (note && error instanceof Error) Object.assign(error, { name: "", message: note.feedback });
  return null;
}

/** A call that did not run must not count as a call to its tool, and a round that stopped needs one more step for its notice. */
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
