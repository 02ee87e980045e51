import type { Context } from "../check/context.js";
import type { ToolCall } from "../types.js";
import { qualifiedName, ToolNames } from "./names.js";
import type { Settings } from "./options.js";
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

  contextOf(call: ToolCall, index: number, turn: Context["turn"]): Context {
    const { tools, names } = this;
    const sent = qualifiedName(call);
    const exact = tools.get(sent) ?? tools.get(names.find(sent) as string);
    const near = exact ? undefined : tools.get(names.findRespelled(sent) as string);
    const tool = near?.policy.allowed.has("tool-name") ? near : exact;
    return {
      call,
      index,
      name: tool?.info.name ?? sent,
      isKnown: tool !== undefined,
      isRespelled: tool !== exact,
      policy: tool?.policy ?? this.settings.policy,
      turn,
      gate: this,
    };
  }
}
