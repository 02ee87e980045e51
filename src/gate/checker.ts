import { type CallInTurn, checkCall } from "../check/pipeline.js";
import type { Policy } from "../check/policy.js";
import type { Ending } from "../check/stages.js";
import type { Refuse, Run, ToolCall } from "../types.js";
import { qualifiedName, ToolNames } from "./names.js";
import type { Settings } from "./options.js";
import type { Tool } from "./tools.js";

/** The tool that a call means. Without one, the policy is the gate's own. */
export interface Target {
  readonly name: string;
  readonly isKnown: boolean;
  readonly isRespelled: boolean;
  readonly policy: Policy;
}

/** Finds each call's tool, and sends the call down the pipeline under that tool's policy. */
export class Checker {
  readonly names: ToolNames;
  private readonly targets = new Map<string, Target>();

  constructor(
    tools: ReadonlyMap<string, Tool>,
    readonly settings: Settings,
  ) {
    this.names = new ToolNames([...tools.keys()]);
    for (const [name, { policy }] of tools)
      this.targets.set(name, { name, isKnown: true, isRespelled: false, policy });
  }

  targetOf(call: ToolCall): Target {
    const sent = qualifiedName(call);
    const exact = this.targets.get(sent) ?? this.targets.get(this.names.find(sent) as string);
    if (exact) return exact;
    const near = this.targets.get(this.names.findRespelled(sent) as string);
    if (near?.policy.allowed.has("tool-name")) return { ...near, isRespelled: true };
    return { name: sent, isKnown: false, isRespelled: false, policy: this.settings.policy };
  }

  check(
    call: ToolCall,
    ending: Ending,
    index: number,
    callCount: number,
    isSync: boolean,
  ): Run | Refuse | Promise<Run | Refuse> {
    const target = this.targetOf(call);
    return checkCall(this.contextOf(call, target, ending, index, callCount, isSync), target.policy);
  }

  contextOf(
    call: ToolCall,
    { name, isKnown, isRespelled, policy }: Target,
    ending: Ending,
    index: number,
    callCount: number,
    isSync: boolean,
  ): CallInTurn {
    const { feedback: ownFeedback, policy: gatePolicy } = this.settings;
    const mostCalls = gatePolicy.limits.calls;
    const { limits } = callCount > mostCalls ? gatePolicy : policy;
    const toolNames = this.names.all;
    return {
      call,
      name,
      isKnown,
      isRespelled,
      toolNames,
      ending,
      limits,
      ownFeedback,
      index,
      callCount,
      mostCalls,
      isSync,
    };
  }
}
