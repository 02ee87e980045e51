import { argumentLength } from "../parse/arguments.js";
import type { Fault } from "../parse/fault.js";
import type { Problem } from "../schema/problem.js";
import type { Category, Finish, Issue, Limits, Refuse, Repair, ToolCall } from "../verdict.js";
import { callError, safeName } from "./errors.js";
import { issuesOf } from "./issues.js";
import { faultAdvice, refusalFeedback, SCHEMA_ADVICE, unknownToolAdvice } from "./messages.js";

/** A call on its way through the gate: all that a verdict needs besides the outcome. */
export interface Draft {
  readonly call: ToolCall;
  readonly finish: Finish;
  readonly limits: Limits;
  /** The tool's own name or, if there is no such tool, the name as sent. */
  readonly name: string;
  readonly isKnown: boolean;
  repairs: Repair[];
  replay: Record<string, unknown>;
}

export function refuseFault(draft: Draft, cause: Fault): Refuse {
  // The path to a depth limit is long and says nothing.
  const path = cause.category === "too-large" ? [] : cause.path;
  const issues = issuesOf([{ path, code: "unreadable", fault: cause }], draft.limits);
  return refuse(draft, cause, issues, faultAdvice(cause, false));
}

export function refuseProblems(draft: Draft, problems: readonly Problem[]): Refuse {
  const issues = issuesOf(problems, draft.limits);
  const unreadable = problems.find((problem) => problem.code === "unreadable");
  if (unreadable)
    return refuse(
      draft,
      { category: unreadable.fault.category },
      issues,
      faultAdvice(unreadable.fault, true),
    );
  const category = problems.some((problem) => problem.code === "conflict") ? "ambiguous" : "schema";
  return refuse(draft, { category }, issues, SCHEMA_ADVICE);
}

export function refuseUnknownTool(draft: Draft, names: readonly string[]): Refuse {
  return refuse(draft, { category: "unknown-tool" }, [], unknownToolAdvice(draft.name, names));
}

function refuse(
  { call, finish, limits, name, isKnown, repairs, replay }: Draft,
  cause: { category: Category; position?: number | undefined },
  issues: Issue[],
  advice: string,
): Refuse {
  const error = callError(
    cause,
    isKnown ? name : safeName(name),
    argumentLength(call.arguments, limits),
    finish,
  );
  const feedback = refusalFeedback(name, cause.category, issues, advice);
  const verdict: Refuse = { action: "refuse", name, repairs, replay, error, issues, feedback };
  if (call.id !== undefined) verdict.id = call.id;
  return verdict;
}
