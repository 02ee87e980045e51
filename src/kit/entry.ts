import { createGate, type Gate } from "../gate/create-gate.js";
import { qualifiedName } from "../gate/names.js";
import {
  choice,
  type GateOptions,
  policyOf,
  settingsOf,
  TOOL_OPTIONS,
  type ToolOptions,
} from "../gate/options.js";
import type { Schema, ToolSpec } from "../gate/tools.js";
import { badOption } from "../json/rules.js";
import { isObject, type JsonObject } from "../json/value.js";
import type { Round, ToolCall, Turn, Verdict } from "../types.js";
import { mendedIds } from "./ids.js";
import {
  splitName,
  storedArguments,
  storedCount,
  storedName,
  storedText,
  wellFormed,
} from "./stored-calls.js";

/** Options of every framework entry point: the gate's own, and a few more. */
export interface FrameworkOptions extends GateOptions {
  /** For each tool, the top-level keys that models use by mistake: `{ read_file: { path: "paths" } }`. */
  aliases?: Readonly<Record<string, Readonly<Record<string, string>>>> | undefined;
  /** For each tool, options that override the gate's: `{ write_file: { screens: [] } }`. */
  overrides?: Readonly<Record<string, ToolOptions>> | undefined;
  /** `"observe"` changes nothing, and only tells `onRound` what the gate would have done. Default: `"enforce"`. */
  mode?: "enforce" | "observe" | undefined;
  /** `false` is for servers whose streams never send a finish reason. */
  requireFinishReason?: boolean | undefined;
  /** Gets each round before any of it runs, for logs and metrics. If it throws while enforcing, nothing runs. */
  onRound?: ((round: Round, context: { model: string | undefined }) => unknown) | undefined;
}

/** A framework's tool, by name, as the gate takes it. */
export type EntryTool = readonly [
  name: string,
  spec: ToolOptions &
    ({ schema: Schema; jsonSchema?: object | undefined; aliases?: object } | { text: true }),
];

/** A verdict, with the id, name and arguments under which its call should stand in the history. */
export interface DecidedCall {
  verdict: Verdict;
  id: string;
  name: string;
  namespace: string | undefined;
  arguments: JsonObject;
  /** The same as JSON text. */
  text: string;
  /** It is one of a flood, and should be left out of the history if the framework allows. */
  isSurplus: boolean;
}

interface Conversation {
  failedRounds: number;
  model: string | undefined;
  /** The ids of earlier calls, for a framework that takes an id that comes again for the same call. */
  earlierIds?: readonly unknown[];
}

/** Decides a framework's turns. It holds only options: the tools and the count come with each turn. */
export class Entry {
  /** If so, call `observe` in place of `decide`, and change nothing. */
  readonly isObserving: boolean;
  /** The finish reason to report for a stream that ended without one. */
  readonly missingReason: null | undefined;
  private readonly byTool: Required<Pick<FrameworkOptions, "aliases" | "overrides">>;
  private readonly onRound: FrameworkOptions["onRound"];
  private readonly options: GateOptions;

  /** A bad option throws here, and not in the middle of a run. */
  constructor({
    aliases = {},
    overrides = {},
    mode,
    requireFinishReason,
    onRound,
    ...options
  }: FrameworkOptions = {}) {
    const { policy } = settingsOf(options);
    this.byTool = { aliases, overrides };
    for (const [option, byName] of Object.entries(this.byTool)) {
      if (!isObject(byName) || !Object.values(byName).every(isObject))
        badOption(option, "an object by tool, such as { read_file: { ... } }");
    }
    for (const [name, own] of Object.entries(overrides)) {
      const stray = Object.keys(own).find((key) => !TOOL_OPTIONS.includes(key as never));
      if (stray !== undefined) badOption(`overrides.${name}.${stray}`, `one of ${TOOL_OPTIONS.join(", ")}`);
      policyOf(own, policy);
    }
    if (onRound !== undefined && typeof onRound !== "function") badOption("onRound", "a function");
    this.isObserving = choice("mode", mode, ["enforce", "observe"]) === "observe";
    this.missingReason =
      choice("requireFinishReason", requireFinishReason, [true, false]) === false ? undefined : null;
    this.onRound = onRound;
    this.options = options;
  }

  /** Throws now for a broken schema. `allNames` is for a framework that knows all its tools at the start. */
  checkSetup(tools: readonly EntryTool[], allNames?: readonly string[]): void {
    for (const [option, byName] of Object.entries(this.byTool)) {
      const stray = allNames && Object.keys(byName ?? {}).find((name) => !allNames.includes(name));
      if (stray !== undefined) badOption(`${option}.${stray}`, `the name of a tool: ${allNames?.join(", ")}`);
    }
    if (!this.options.onInvalidTool && !this.isObserving) this.gateFor(tools);
  }

  /** Decides a turn, and tells `onRound`. */
  async decide(
    tools: readonly EntryTool[],
    turn: Turn,
    { failedRounds, model, earlierIds = [] }: Conversation,
  ): Promise<{ round: Round; calls: DecidedCall[] }> {
    const gate = this.gateFor(tools);
    const round = await gate.checkRound(turn, { failedRounds });
    await this.onRound?.(round, { model });
    const ids = mendedIds(turn.calls, {}, `${earlierIds.length} ${failedRounds}`, earlierIds);
    const byName = new Map(gate.tools.map((tool) => [tool.name, tool]));
    const keptCount = storedCount(round);
    const calls = round.calls.map((found, index): DecidedCall => {
      const verdict = found.action === "run" ? found : { ...found, feedback: wellFormed(found.feedback) };
      const call = turn.calls[index] as ToolCall;
      const tool = byName.get(verdict.name);
      const stored = storedArguments(verdict);
      return {
        verdict,
        id: ids[index] as string,
        ...(tool ? ownName(call, tool.name) : storedName(call, verdict, {})),
        arguments: stored,
        text: storedText(call.arguments, verdict, stored),
        isSurplus: index >= keptCount,
      };
    });
    return { round, calls };
  }

  /** Tells `onRound` what `decide` would have done. No error on the way may change the run, so it is only logged. */
  async observe(decide: () => Promise<unknown>): Promise<void> {
    try {
      await decide();
    } catch (error) {
      console.warn("toolgate: a round could not be observed.", error);
    }
  }

  /** Cheap enough for every turn, since compiled schemas are cached. */
  private gateFor(tools: readonly EntryTool[]): Gate {
    const own = (byName: object | undefined, name: string): object | undefined =>
      byName && Object.hasOwn(byName, name) ? (byName as Record<string, object>)[name] : undefined;
    const specs = tools.map(([name, spec]) => {
      const aliases = "schema" in spec ? own(this.byTool.aliases, name) : undefined;
      return [
        name,
        { ...(aliases && { aliases }), ...spec, ...own(this.byTool.overrides, name) } as ToolSpec,
      ];
    });
    return createGate(Object.fromEntries(specs), this.options);
  }
}

/** A framework finds a tool by its own name, however the model spelled it. */
function ownName(call: ToolCall, toolName: string): Pick<DecidedCall, "name" | "namespace"> {
  if (qualifiedName(call) === toolName) return { name: call.name, namespace: call.namespace };
  return splitName(toolName, call.namespace !== undefined);
}
