import type { ToolCall } from "../base/types.js";
import type { Context } from "../check/context.js";
import { advertisedName, qualifiedName, ToolNames } from "./names.js";
import type { Settings } from "./options.js";
import { isChosen } from "./tool-choice.js";
import type { Tool } from "./tools.js";

/** A gate's tools and settings. It finds each call's tool, and gives the context in which to check the call. */
export class Checker {
  readonly names: ToolNames;
  readonly mostCalls: number;
  readonly feedback: Settings["feedback"];

  constructor(
    readonly tools: ReadonlyMap<string, Tool>,
    readonly settings: Settings,
  ) {
    this.names = new ToolNames([...tools.keys()]);
    this.mostCalls = settings.policy.limits.calls;
    this.feedback = settings.feedback;
  }

  /** The tools' names as the model was shown them. A built-in keeps its own. */
  shownNames(pattern: string | undefined): string[] {
    // Pattern comes from the adapter, which says what names its API takes.
    const accepted = pattern === undefined ? undefined : new RegExp(pattern, "i");
    return Array.from(this.tools, ([name, { info }]) =>
      info.advertise === false ? name : advertisedName(name, accepted),
    );
  }

  contextOf(call: ToolCall, index: number, turn: Context["turn"]): Context {
    const { tools, names } = this;
    // A tool that is loaded on demand is called in a namespace of its own name.
    const isOwnNamespace = call.namespace === call.name && !tools.has(qualifiedName(call));
    const sent = qualifiedName(isOwnNamespace ? { name: call.name } : call);
    const others = turn.needsExactNames ? undefined : names;
    const exact = tools.has(sent) ? { name: sent, shown: sent } : others?.find(sent);
    const spelling = exact ?? others?.findRespelled(sent);
    const found = tools.get(spelling?.name as string);
    const tool = exact || found?.policy.allowed.has("tool-name") ? found : undefined;
    const name = tool?.info.name ?? sent;
    return {
      call,
      index,
      name,
      shownName: (tool && spelling?.shown) || sent,
      isKnown: tool !== undefined,
      isForbidden: turn.chosen !== undefined && !isChosen(turn.chosen, call, name, names),
      isRespelled: tool !== undefined && !exact,
      policy: tool?.policy ?? this.settings.policy,
      turn,
      gate: this,
    };
  }
}
