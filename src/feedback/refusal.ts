import { argumentLength } from "../json/arguments.js";
import type { Fault } from "../json/problem.js";
import { logRepair } from "../json/repairs.js";
import type { AllLimits } from "../json/rules.js";
import type { JsonObject } from "../json/value.js";
import type { Problem } from "../schema/problem.js";
import type { Issue, Refuse, Repair, ToolCall } from "../types.js";
import { type Cause, callError, safeName } from "./errors.js";
import { adviceFor, faultIssue } from "./faults.js";
import { issuesOf } from "./issues.js";
import { refusalFeedback } from "./refusal-text.js";
import { isScreenName, SCREEN_WORDING } from "./screens.js";
import { unknownToolAdvice } from "./suggest.js";

/** All that a verdict needs besides what the stages found. */
export interface CallContext {
  readonly call: ToolCall;
  /** The tool's own name or, if there is no such tool, the name as sent. */
  readonly name: string;
  readonly isKnown: boolean;
  /** The name as sent needed the repair `tool-name`. */
  readonly isRespelled: boolean;
  readonly toolNames: readonly string[];
  readonly ending: { readonly reason: string | null | undefined };
  readonly limits: AllLimits;
  readonly ownFeedback: ((refusal: Refuse) => string | undefined) | undefined;
}

/** Arguments that could be read, and what that took. */
export interface Findings {
  readonly value: JsonObject;
  readonly repairs: Repair[];
}

export function repairsOf({ isRespelled }: CallContext, repairs: Repair[]): Repair[] {
  if (!isRespelled) return repairs;
  const all: Repair[] = [{ kind: "tool-name", path: [] }];
  for (const { kind, path } of repairs) logRepair(all, kind, () => path);
  return all;
}

export function refuseFault(context: CallContext, cause: Fault, repairs: Repair[] = []): Refuse {
  return refuse(context, cause, [faultIssue(cause, context.limits)], adviceFor(cause), {
    value: {},
    repairs,
  });
}

export function refuseProblems(
  context: CallContext,
  problems: readonly Problem[],
  findings?: Findings,
): Refuse {
  const decisive =
    problems.find(({ code }) => code === "unreadable") ??
    problems.find(({ code }) => code === "conflicting-keys") ??
    problems[0];
  const [cause, advice] = causeAndAdvice(decisive);
  return refuse(context, cause, issuesOf(problems, context.limits), advice, findings);
}

export function refuseUnknownTool(context: CallContext, findings?: Findings): Refuse {
  const advice = unknownToolAdvice(context.name, context.toolNames);
  return refuse(context, { category: "unknown-tool", code: "unknown-tool" }, [], advice, findings);
}

function causeAndAdvice(problem: Problem | undefined): [Cause, string] {
  const correct = "Correct this and send the call again.";
  if (problem?.code === "unreadable") {
    const { category, code } = problem.fault;
    const noString =
      category === "imprecise-number" ? "" : " Send arrays and objects as they are, not inside a string.";
    return [{ category, code }, adviceFor(problem.fault) + noString];
  }
  const code = problem?.code ?? "rejected-by-schema";
  if (isScreenName(code)) return [{ category: "ambiguous", code }, SCREEN_WORDING[code][1]];
  return [
    { category: code === "conflicting-keys" || code === "custom-screen" ? "ambiguous" : "schema", code },
    correct,
  ];
}

function refuse(
  context: CallContext,
  cause: Cause,
  issues: Issue[],
  advice: string,
  findings?: Findings,
): Refuse {
  const { call, name, isKnown, ending, limits, ownFeedback } = context;
  const shownName = isKnown ? name : safeName(name, context.toolNames);
  const verdict: Refuse = {
    action: "refuse",
    name,
    repairs: repairsOf(context, findings?.repairs ?? []),
    replay: findings?.value ?? {},
    error: callError(cause, shownName, argumentLength(call.arguments, limits), ending.reason),
    issues,
    feedback: refusalFeedback(name, cause.category, issues, advice),
  };
  if (call.id !== undefined) verdict.id = call.id;
  const feedback = ownFeedback?.(verdict);
  return typeof feedback === "string" && feedback !== "" ? { ...verdict, feedback } : verdict;
}
