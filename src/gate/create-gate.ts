import type { Finish, Refuse, Round, Run, ToolCall, Turn } from "../base/types.js";
import type { Ending, TurnSize } from "../check/context.js";
import { checkCall } from "../check/pipeline.js";
import { Checker } from "./checker.js";
import { checkStoppedTurn, TurnWatch } from "./early-stop.js";
import { endingOf } from "./finish.js";
import type { ArgsOf } from "./infer.js";
import { requireCall, requireFinish, requireRound } from "./misuse.js";
import { type GateOptions, settingsOf } from "./options.js";
import { ToolCallRefused } from "./refused.js";
import { distinctCalls } from "./repeats.js";
import { repeatedRound, roundOf, roundWithoutCalls, sizeOf } from "./round.js";
import { allowedNames } from "./tool-choice.js";
import { compileTools, type ToolInfo, type ToolSpec } from "./tools.js";

/** Checks calls to a set of tools. `Call` is the union of their run verdicts. A gate keeps no state. */
export interface Gate<Call extends Run = Run> {
  /** The name, description and JSON Schema of each tool. */
  readonly tools: readonly ToolInfo[];
  /** Checks one call, taken to be the last of its turn. It rejects only if the schema's own code throws. */
  check(call: ToolCall, finish?: Finish): Promise<Call | Refuse>;
  /** Checks all the calls of a turn together. Start `failedRounds` at 0, then pass back the last round's. */
  checkRound(turn: Turn, state: { failedRounds: number }): Promise<Round<Call>>;
  /** Checks one call with no promise, for a synchronous hook. An async schema throws a `TypeError`. */
  checkSync(call: ToolCall, finish?: Finish): Call | Refuse;
  /** Checks all the calls of a turn with no promise. An async schema throws a `TypeError`. */
  checkRoundSync(turn: Turn, state: { failedRounds: number }): Round<Call>;
  /** Wraps a handler so that it gets checked arguments, or is not called and `ToolCallRefused` is thrown. */
  guard<Name extends Call["name"], Rest extends unknown[], Output>(
    name: Name,
    handler: (args: (Call & { name: Name })["args"], ...rest: Rest) => Output,
  ): (args: unknown, ...rest: Rest) => Promise<Awaited<Output>>;
}

/** What the stream loop and `steps` need of a gate. These are keys and not exports, so that they work across the two builds. */
export interface WatchingGate {
  "~watch"(): TurnWatch;
  "~repeated"(calls: readonly Run[], repeats: number, failedBefore: number): Round;
}

/**
 * The union of run verdicts for an object of tools. A spread drops an index signature, so tools that are found at run
 * time have an optional key that ends in `*` too. Each `*` in it stands for any text.
 */
export type RunOf<Tools> = {
  [Name in keyof Tools & string]: Name extends `${string}*`
    ? Run<NamesLike<Name>, ArgsOf<NonNullable<Tools[Name]>>>
    : Run<Name, ArgsOf<Tools[Name]>>;
}[keyof Tools & string];

type NamesLike<Pattern> = Pattern extends `${infer Start}*${infer Rest}`
  ? `${Start}${string}${NamesLike<Rest>}`
  : Pattern & string;

const NOT_KNOWN: Ending = { kind: "normal", reason: undefined };

type Decision = Run | Refuse;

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
export function createGate(
  specs: Readonly<Record<string, ToolSpec>>,
  options: GateOptions = {},
): Gate & WatchingGate {
  const settings = settingsOf(options);
  const tools = compileTools(specs, settings.policy, options.onInvalidTool);
  const checker = new Checker(tools, settings);

  function decideCall(
    call: ToolCall,
    finish: Finish | undefined,
    isSync: boolean,
  ): Decision | Promise<Decision> {
    requireCall(call);
    let ending = NOT_KNOWN;
    if (finish !== undefined && finish !== null) {
      requireFinish(finish);
      ending = endingOf(finish, settings.reasons);
    }
    return checkCall(checker.contextOf(call, 0, { ending, callCount: 1, isSync }));
  }

  /** The round itself if it has no calls to wait for, and otherwise their verdicts. */
  function decideTurn(
    turn: Turn,
    state: { failedRounds: number },
    isSync: boolean,
  ): Round | (Decision | Promise<Decision>)[] {
    requireRound(turn, state);
    const { calls } = turn;
    const ending = endingOf(turn, settings.reasons);
    if (calls.length === 0 || turn.cancelled)
      return roundWithoutCalls(turn, ending, state.failedRounds, checker);
    let size: TurnSize | undefined;
    const shared = {
      ending: turn.stoppedEarly ? NOT_KNOWN : ending,
      callCount: calls.length,
      isSync,
      chosen: allowedNames(turn, checker.names),
      needsExactNames: turn.needsExactNames,
      namePattern: turn.namePattern,
      size: () => {
        size ??= sizeOf(turn);
        return size;
      },
    };
    // A cut spoils the last call, so a repeated call is judged at its last place.
    const contexts = distinctCalls(calls).map(({ last }) =>
      checker.contextOf(calls[last] as ToolCall, last, shared),
    );
    if (turn.stoppedEarly) return checkStoppedTurn(contexts);
    return contexts.map(isSync ? checkCall : async (context) => checkCall(context));
  }

  const check: Gate["check"] = async (call, finish) => decideCall(call, finish, false);

  return {
    tools: Array.from(tools.values(), ({ info }) => info),
    check,
    checkSync: (call, finish) => decideCall(call, finish, true) as Decision,

    async checkRound(turn, state) {
      const decided = decideTurn(turn, state, false);
      return Array.isArray(decided)
        ? roundOf(await Promise.all(decided), turn, state.failedRounds, settings)
        : decided;
    },

    checkRoundSync(turn, state) {
      const decided = decideTurn(turn, state, true);
      return Array.isArray(decided)
        ? roundOf(decided as Decision[], turn, state.failedRounds, settings)
        : decided;
    },

    "~watch": () => new TurnWatch(checker),
    "~repeated": (...given) => repeatedRound(...given, settings),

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
