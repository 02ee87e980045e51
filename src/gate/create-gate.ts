import { type Draft, refuseFault, refuseUnknownTool } from "../feedback/refusal.js";
import { readArguments } from "../parse/arguments.js";
import { type Fault, fault } from "../parse/fault.js";
import { endingFault, endingOf } from "../parse/finish.js";
import { decide } from "../pipeline.js";
import type { Finish, Refuse, Round, Run, ToolCall, Turn } from "../verdict.js";
import type { ArgsOf } from "./infer.js";
import { qualifiedName, respelledName } from "./names.js";
import { type GateOptions, settingsOf } from "./options.js";
import { ToolCallRefused } from "./refused.js";
import { roundOf } from "./round.js";
import { compileTools, type ToolInfo, type ToolSpec } from "./tools.js";

/** Checks calls to a set of tools. `Call` is the union of their run verdicts. A gate keeps no state. */
export interface Gate<Call extends Run = Run> {
  /** The name, description and JSON Schema of each tool. */
  readonly tools: readonly ToolInfo[];
  /** Checks one call, taken to be the last of its turn. It rejects only if the schema's own code throws. */
  check(call: ToolCall, finish?: Finish): Promise<Call | Refuse>;
  /** Checks all the calls of a turn together. Start `failedRounds` at 0, then pass back the last round's. */
  checkRound(turn: Turn, state: { failedRounds: number }): Promise<Round<Call>>;
  /** Wraps a handler so that it gets checked arguments, or is not called and `ToolCallRefused` is thrown. */
  guard<Name extends Call["name"], Rest extends unknown[], Output>(
    name: Name,
    handler: (args: (Call & { name: Name })["args"], ...rest: Rest) => Output,
  ): (args: unknown, ...rest: Rest) => Promise<Awaited<Output>>;
}

/** The union of run verdicts for an object of tools. */
export type RunOf<Tools> = { [Name in keyof Tools & string]: Run<Name, ArgsOf<Tools[Name]>> }[keyof Tools &
  string];

const NOT_KNOWN: Finish = {};

/**
 * Makes a gate for some tools. A mistake in a schema or an option throws here, and says how to mend it.
 *
 * @example
 * const gate = createGate({ run: z.object({ command: z.string() }) });
 * const verdict = await gate.check({ name: "run", arguments: '{"command":"ls"}' });
 */
export function createGate<const Tools extends Readonly<Record<string, ToolSpec>>>(
  tools: Tools,
  options?: GateOptions,
): Gate<RunOf<Tools>>;
export function createGate(specs: Readonly<Record<string, ToolSpec>>, options: GateOptions = {}): Gate {
  const settings = settingsOf(options);
  const tools = compileTools(specs, options.onInvalidTool);
  const { allowed, limits, normalFinishReasons } = settings;

  function judge(
    call: ToolCall,
    finish: Finish,
    spoiled: Fault | undefined,
  ): Run | Refuse | Promise<Run | Refuse> {
    const sent = qualifiedName(call);
    const exact = tools.get(sent);
    const name = exact || !allowed.has("tool-name") ? sent : (respelledName(sent, tools.keys()) ?? sent);
    const tool = exact ?? tools.get(name);
    const draft: Draft = { call, finish, limits, name, isKnown: tool !== undefined, repairs: [], replay: {} };
    if (name !== sent) draft.repairs.push({ kind: "tool-name", path: [] });
    if (spoiled) return refuseFault(draft, spoiled);
    if (tool) return decide(draft, tool, settings);
    const reading = readArguments(call.arguments, settings);
    if (reading.ok && !reading.imprecise) [draft.replay, draft.repairs] = [reading.value, reading.repairs];
    return refuseUnknownTool(draft, [...tools.keys()]);
  }

  /** Not `async`, which would add two turns of the microtask queue around an async schema. */
  function settle(call: ToolCall, finish: Finish, spoiled: Fault | undefined): Promise<Run | Refuse> {
    try {
      return Promise.resolve(judge(call, finish, spoiled));
    } catch (error) {
      return Promise.reject(error);
    }
  }

  const check: Gate["check"] = (call, finish) =>
    settle(
      call,
      finish ?? NOT_KNOWN,
      finish ? endingFault(endingOf(finish, normalFinishReasons), true) : undefined,
    );

  return {
    tools: Array.from(tools.values(), ({ info }) => info),
    check,

    async checkRound(turn, state) {
      if (!Array.isArray(turn?.calls)) {
        throw new TypeError(
          "toolgate: checkRound takes a turn with an array of calls, as an adapter's read() gives.",
        );
      }
      if (!Number.isInteger(state?.failedRounds) || state.failedRounds < 0) {
        throw new TypeError(
          "toolgate: checkRound takes { failedRounds }: 0 at first, then the last round's.",
        );
      }
      const { calls } = turn;
      const ending = endingOf(turn, normalFinishReasons);
      const verdicts = calls.map((call, index) => {
        const spoiled = endingFault(ending, index === calls.length - 1);
        return settle(
          call,
          turn,
          spoiled ?? (calls.length > limits.calls ? fault("too-many-calls") : undefined),
        );
      });
      return roundOf(await Promise.all(verdicts), turn, state.failedRounds, settings);
    },

    guard(name, handler) {
      if (!tools.has(name)) {
        throw new TypeError(
          `toolgate: cannot guard "${name}". The tools are: ${[...tools.keys()].join(", ")}.`,
        );
      }
      if (typeof handler !== "function")
        throw new TypeError(`toolgate: the handler for "${name}" must be a function.`);
      return async (args, ...rest): Promise<Awaited<ReturnType<typeof handler>>> => {
        const verdict = await check({ name, arguments: args });
        if (verdict.action === "refuse") throw new ToolCallRefused(verdict);
        return await handler(verdict.args, ...rest);
      };
    },
  };
}
