import { badOption } from "../../base/mistakes.js";
import type { Round, Run, ToolCall, Turn, Verdict } from "../../base/types.js";
import { REPEATED } from "../../feedback/messages.js";
import { createGate, type Gate } from "../../gate/create-gate.js";
import { qualifiedName } from "../../gate/names.js";
import {
  choice,
  type GateOptions,
  policyOf,
  settingsOf,
  TOOL_OPTIONS,
  type ToolOptions,
} from "../../gate/options.js";
import { distinctCalls } from "../../gate/repeats.js";
import type { Schema, ToolSpec } from "../../gate/tools.js";
import { isObject, type JsonObject } from "../../json/value.js";
import { needsFixedTools, offersAfter } from "../confirm-key.js";
import { mendedIds } from "../ids.js";
import { allowingJsonAnswer } from "../json-answer.js";
import {
  splitName,
  storedArguments,
  storedCount,
  storedName,
  storedText,
  wellFormed,
} from "../stored-calls.js";
import { type Note, noteOf } from "./notes.js";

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
  /** The arguments as JSON text. */
  text: string;
  /** It repeats an earlier call or is past the limit on calls, and should be left out of the history if the framework allows. */
  isSurplus: boolean;
  /** What to store in its place, if it may not run. */
  note?: Note | undefined;
}

interface Conversation {
  failedRounds: number;
  /** How many user messages the application appended to the request. `failureCount` gives it. */
  reminders?: number;
  /** The tools with an open offer of a `_confirm` token. `failureCount` gives them. */
  offers?: readonly string[] | undefined;
  model: string | undefined;
  /** The request demands that a reply be JSON. */
  wantsJson?: boolean;
  /** The ids of earlier calls, for a framework that takes an id that comes again for the same call. */
  earlierIds?: readonly unknown[];
  /** Whether a call may run as it was repaired. If not, the turn is checked again with no repair at all. */
  mayRun?(call: Run): Promise<boolean>;
}

const AS_SENT = { repairs: [], prepare: undefined, strict: false };
const MOST_WARNINGS = 1000;

/** Decides a framework's turns. It holds only options: the tools and the count come with each turn. */
export class Entry {
  /** The mode is `"observe"`, so the entry must change nothing. */
  readonly isObserving: boolean;
  /** The finish reason to report for a stream that ended without one. */
  readonly missingReason: null | undefined;
  private readonly byTool: Required<Pick<FrameworkOptions, "aliases" | "overrides">>;
  private readonly onRound: FrameworkOptions["onRound"];
  private readonly options: GateOptions;
  private readonly warnings = new Set<string>();
  /** The names in `aliases` and `overrides` that no tool has been seen to have. */
  private readonly unseenNames: Set<string>;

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
    this.unseenNames = new Set([...Object.keys(aliases), ...Object.keys(overrides)]);
  }

  /** Throws now for a broken schema. `allNames` is for a framework that knows all its tools at the start. */
  checkSetup(tools: readonly EntryTool[], allNames?: readonly string[]): void {
    for (const [option, byName] of Object.entries(this.byTool)) {
      const stray = allNames && Object.keys(byName ?? {}).find((name) => !allNames.includes(name));
      if (stray !== undefined) badOption(`${option}.${stray}`, `the name of a tool: ${allNames?.join(", ")}`);
    }
    for (const name of allNames ?? tools.map(([own]) => own)) this.unseenNames.delete(name);
    if (!this.options.onInvalidTool && !this.isObserving) this.gateFor(tools);
  }

  /** Decides a turn, and tells `onRound`. The `note` is for a round that failed with no call to hold it. */
  async decide(
    tools: readonly EntryTool[],
    sent: Turn,
    {
      failedRounds,
      reminders = 0,
      offers: earlierOffers = [],
      model,
      wantsJson,
      earlierIds = [],
      mayRun,
    }: Conversation,
  ): Promise<{ round: Round; calls: DecidedCall[]; note?: Note | undefined }> {
    const turn = allowingJsonAnswer(sent, wantsJson);
    for (const [name] of tools) this.unseenNames.delete(name);
    for (const name of this.unseenNames)
      this.warnOnce(`"aliases" or "overrides" has "${name}", but no tool has had that name so far.`);
    // In the middle of a run, a broken schema costs only its own tool.
    const warn = (_: string, { message }: Error): void =>
      this.warnOnce(`${message.replace("toolgate: ", "")} Calls to it are refused.`);
    const gate = this.gateFor(tools, { onInvalidTool: this.options.onInvalidTool ?? warn });
    let round = await gate.checkRound(turn, { failedRounds });
    if (mayRun && !(await isPermitted(round, mayRun))) {
      round = await this.gateFor(tools, { ...AS_SENT, onInvalidTool: warn }, AS_SENT).checkRound(turn, {
        failedRounds,
      });
      if (!(await isPermitted(round, mayRun)))
        throw new Error("toolgate: the call did not run, because its arguments were not sent as an object.");
    }
    await this.onRound?.(round, { model });
    const ids = mendedIds(turn.calls, {}, `${earlierIds.length} ${failedRounds}`, earlierIds);
    const byName = new Map(gate.tools.map((tool) => [tool.name, tool]));
    const offers = needsFixedTools(model) ? [] : offersAfter(round, earlierOffers);
    const noteWith = (held?: Parameters<typeof noteOf>[2]): Note => ({
      ...noteOf(round, reminders, held),
      ...(offers.length > 0 && { offers }),
    });
    const keptCount = storedCount(round);
    const copies = round.calls.length > 0 ? distinctCalls(turn.calls) : [];
    const verdicts = new Map(copies.map(({ first }, at) => [first, round.calls[at]]));
    const calls = (turn.cancelled ? [] : turn.calls).map((call, index): DecidedCall => {
      const found = verdicts.get(index) ?? repeatOf(call);
      const verdict = found.action === "run" ? found : { ...found, feedback: wellFormed(found.feedback) };
      const tool = byName.get(verdict.name);
      const stored = storedArguments(verdict);
      const identity = tool ? ownName(call, tool.name) : storedName(call, verdict, {});
      const text = storedText(call.arguments, verdict, stored);
      const note =
        verdict.action === "run"
          ? undefined
          : noteWith({
              call: { ...identity, arguments: text, index },
              feedback: verdict.feedback,
            });
      return {
        verdict,
        id: ids[index] as string,
        ...identity,
        arguments: stored,
        text,
        isSurplus: !verdicts.has(index) || (keptCount < round.calls.length && index >= keptCount),
        note,
      };
    });
    const hasLostCall = calls.length === 0 && round.action !== "done";
    return { round, calls, note: hasLostCall ? noteWith() : undefined };
  }

  /** A gate for `readStream` that stops only a stream which runs away, so that any other still reports its usage. */
  runawayGate(tools: readonly EntryTool[]): Gate {
    return this.gateFor(tools, { siblings: "run", onInvalidTool() {} });
  }

  /** Gives what `decide` gives or, when observing, nothing: the caller then leaves the response as it is. */
  async enforce<Decision>(decide: () => Promise<Decision>): Promise<Decision | undefined> {
    if (!this.isObserving) return decide();
    await this.observe(decide);
    return undefined;
  }

  /** For a mistake that should not end the run. Each message is logged once. */
  warnOnce(message: string): void {
    if (!this.warnings.has(message)) console.warn(`toolgate: ${message}`);
    if (this.warnings.size >= MOST_WARNINGS) this.warnings.clear();
    this.warnings.add(message);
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
  private gateFor(
    tools: readonly EntryTool[],
    forGate: GateOptions = {},
    forEachTool: ToolOptions = {},
  ): Gate {
    const own = (byName: object | undefined, name: string): object | undefined =>
      byName && Object.hasOwn(byName, name) ? (byName as Record<string, object>)[name] : undefined;
    const specs = tools.map(([name, spec]) => {
      const aliases = "schema" in spec ? own(this.byTool.aliases, name) : undefined;
      return [
        name,
        {
          ...(aliases && { aliases }),
          ...spec,
          ...own(this.byTool.overrides, name),
          ...forEachTool,
        } as ToolSpec,
      ];
    });
    return createGate(Object.fromEntries(specs), { ...this.options, ...forGate });
  }
}

function repeatOf({ name }: ToolCall): Verdict {
  return { action: "skip", name, repairs: [], replay: {}, feedback: REPEATED };
}

async function isPermitted(round: Round, mayRun: (call: Run) => Promise<boolean>): Promise<boolean> {
  return round.action !== "run" || (await Promise.all(round.calls.map(mayRun))).every(Boolean);
}

/** A framework finds a tool by its own name, however the model spelled it. */
function ownName(call: ToolCall, toolName: string): Pick<DecidedCall, "name" | "namespace"> {
  if (qualifiedName(call) === toolName || (call.name === toolName && call.namespace === toolName))
    return { name: call.name, namespace: call.namespace };
  return splitName(toolName, call.namespace !== undefined);
}
