import { categoryOf, MOST_PROBLEMS, type Problem, problem } from "../base/problem.js";
import type { Refuse, Repair, Run, Skip } from "../base/types.js";
import type { Cut } from "../feedback/cuts.js";
import { withText } from "../feedback/faults.js";
import { adviceFor, faultLines, issuesOf, namesAll, reasonFor } from "../feedback/issues.js";
import { skipFeedback } from "../feedback/messages.js";
import { callError, refusalFeedback, safeName } from "../feedback/refusal-text.js";
import { SEE_NAMES_ABOVE, toolChoiceAdvice, unknownToolAdvice } from "../feedback/suggest.js";
import { argumentLength } from "../json/arguments.js";
import { logRepair } from "../json/repairs.js";
import type { JsonObject } from "../json/value.js";
import type { Context } from "./context.js";

/** Arguments that could be read, and what that took. */
export interface Findings {
  readonly value: JsonObject;
  readonly repairs: Repair[];
  /** What would confirm the values that a screen has flagged. */
  readonly token?: string | undefined;
  /** The call carried that token. */
  readonly isConfirmed?: boolean;
  /** The token that it carried, whether or not that was the one. */
  readonly answer?: string | undefined;
}

export function run(context: Context, args: unknown, findings: Findings): Run {
  const { call, name, shownName } = context;
  const repairs = repairsOf(context, findings.repairs);
  const replay = findings.value;
  const verdict: Run =
    call.id === undefined
      ? { action: "run", name, args, repairs, replay }
      : { action: "run", id: call.id, name, args, repairs, replay };
  if (shownName !== name) verdict.shownName = shownName;
  if (findings.isConfirmed) verdict.confirmed = true;
  if (findings.answer !== undefined) answers.set(verdict, findings.answer);
  return verdict;
}

const answers = /* @__PURE__ */ new WeakMap<Run, string>();

/** The `_confirm` that a call came with. The gate takes it out, but a gated server behind a handler may have asked for it. */
export function tokenSentWith(call: Run): string | undefined {
  return answers.get(call);
}

/** A call that was fine, held back because another call of its round was refused. */
export function skip(held: Run, isStopping: boolean): Skip {
  const { args: _, ...common } = held;
  const confirmToken = held.confirmed && tokenSentWith(held);
  const feedback = skipFeedback(common.shownName ?? common.name, isStopping, confirmToken);
  return { ...common, action: "skip", feedback, ...(confirmToken && { confirmToken }) };
}

/** Every refusal is made here. */
export function refuse(context: Context, found: readonly Problem[], findings?: Findings): Refuse {
  const { call, name, shownName, isKnown, policy, turn, gate } = context;
  const problems = found.map((one) => withText(one, call.arguments));
  const decisive =
    problems.find(({ isInString }) => isInString) ??
    problems.find(({ code }) => code === "conflicting-keys") ??
    problems[0] ??
    problem("rejected-by-schema");
  const isUnknown = categoryOf(decisive) === "unknown-tool";
  const issues = isUnknown ? [] : issuesOf(problems, { ...policy.limits, calls: gate.mostCalls });
  const length = argumentLength(call.arguments, policy.limits);
  const error = callError(decisive, isKnown ? name : safeName(name), length, turn.ending.reason);
  const feedbackWith = (token: string | undefined): string => {
    const advice = isUnknown
      ? toolAdvice(context)
      : adviceFor(
          decisive,
          cutOf(context, decisive, length),
          policy.schema?.structure.shape.sole?.keys,
          token,
        );
    return refusalFeedback(shownName, reasonFor(error), faultLines(issues), advice);
  };
  // A token confirms every flagged value, so it is offered only if the model is told of each.
  const offer =
    findings?.token && !findings.isConfirmed && problems.length <= MOST_PROBLEMS
      ? feedbackWith(findings.token)
      : undefined;
  const confirmToken = offer && namesAll(offer, issues) ? findings?.token : undefined;

  const verdict: Refuse = {
    action: "refuse",
    name,
    repairs: repairsOf(context, findings?.repairs ?? []),
    replay: findings?.value ?? {},
    error,
    issues,
    feedback: feedbackWith(confirmToken),
  };
  if (confirmToken) verdict.confirmToken = confirmToken;
  if (call.id !== undefined) verdict.id = call.id;
  if (shownName !== name) verdict.shownName = shownName;
  const feedback = gate.feedback?.(verdict);
  return typeof feedback === "string" && feedback !== "" ? { ...verdict, feedback } : verdict;
}

function cutOf({ index, turn }: Context, cause: Problem, length: number): Cut {
  const { room = length, unseen = 0 } = (categoryOf(cause) === "truncated" && turn.size?.()) || {};
  return { length: length + (cause.code === "cut-turn" ? unseen : 0), room, followsCalls: index > 0 };
}

/** Ranking a thousand tools for each of a thousand calls would take seconds. */
const MOST_SUGGESTED = 16;

/** A turn's feedback lists the tools once. Later calls get only the nearest name. */
function toolAdvice({ name, index, turn, gate }: Context): string {
  if (turn.chosen) return toolChoiceAdvice(turn.chosen);
  const { hasListedTools = false } = turn;
  turn.hasListedTools = true;
  if (hasListedTools && index >= MOST_SUGGESTED) return SEE_NAMES_ABOVE;
  return unknownToolAdvice(name, gate.shownNames(turn.namePattern), hasListedTools);
}

function repairsOf({ isRespelled }: Context, repairs: Repair[]): Repair[] {
  if (!isRespelled) return repairs;
  const all: Repair[] = [{ kind: "tool-name", path: [] }];
  for (const { kind, path } of repairs) logRepair(all, kind, () => path);
  return all;
}
