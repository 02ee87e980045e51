import type { Refuse, ToolCall } from "../base/types.js";
import type { Policy } from "./policy.js";

/** How a turn ended, as the gate has judged its finish reasons. */
export interface Ending {
  readonly kind: "normal" | "cut" | "malformed" | "interrupted";
  /** The reason that decided it. */
  readonly reason: string | null | undefined;
  /** For a cut: the number of calls that had started, if more may have followed. */
  readonly callCount?: number | undefined;
}

/** Estimates in characters, from what a turn shows and from its token counts. */
export interface TurnSize {
  /** All that the turn had room for: reasoning, text and calls. */
  readonly room: number;
  /** What the model wrote but the server dropped, or 0 if the counts show nothing of the kind. */
  readonly unseen: number;
}

/** One call, with all that the stages need to know about its tool, its turn and its gate. */
export interface Context {
  readonly call: ToolCall;
  /** Its place in its turn. */
  readonly index: number;
  /** The tool's own name or, if there is no such tool, the name as sent. */
  readonly name: string;
  /** The name that the model knows the tool by, which feedback must use. */
  readonly shownName: string;
  readonly isKnown: boolean;
  /** The request's tool choice rules this call out. */
  readonly isForbidden: boolean;
  /** The name as sent needed the repair `tool-name`. */
  readonly isRespelled: boolean;
  /** The tool's or, without one, the gate's. */
  readonly policy: Policy;
  readonly turn: {
    readonly ending: Ending;
    readonly callCount: number;
    readonly isSync: boolean;
    /** The only tools that the request's tool choice allows, if it limits them. */
    readonly chosen?: readonly string[] | undefined;
    readonly needsExactNames?: boolean | undefined;
    readonly namePattern?: string | undefined;
    /** How much the model wrote. It is worked out only for a call that was cut. */
    readonly size?: () => TurnSize;
    /** Set by the first refusal that lists the tools. */
    hasListedTools?: boolean;
  };
  readonly gate: {
    shownNames(pattern: string | undefined): string[];
    readonly mostCalls: number;
    readonly feedback: ((refusal: Refuse) => string | undefined) | undefined;
  };
}
