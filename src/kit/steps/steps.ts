import { badOption, isBound, requireKnownOptions } from "../../base/mistakes.js";
import type { Run } from "../../base/types.js";
import { wrongShape } from "../fields.js";
import { leavable } from "./leavable.js";
import { isGate, Loop } from "./loop.js";
import type { Api } from "./request.js";
import type { GateSource, Send, Steps, StepsOptions } from "./types.js";

const OPTIONS = [
  ...["signal", "failedRounds", "maxSteps", "maxRepeats", "renameTools"],
  ...["onText", "onReasoning", "onEvent", "onPreview", "onStop", "requireFinishReason"],
];

/**
 * The whole of an adapter's `steps`. The adapter adds only the form of its requests, and the types of its turns and
 * messages.
 */
export function stepsOf<Call extends Run, ModelTurn, Message>(
  api: Api,
  gate: GateSource<Call>,
  build: (tools: never) => object,
  send: Send<never, unknown>,
  options: StepsOptions<never> = {},
): Steps<Call, ModelTurn, Message> {
  const hasGate = typeof gate === "function" || isGate(gate);
  if (!hasGate || typeof build !== "function" || typeof send !== "function")
    wrongShape(
      "steps",
      "a gate, a function that makes a request from the tools, and a function that sends it",
    );
  requireKnownOptions(options, OPTIONS);
  const { maxSteps = 100, maxRepeats = 10, failedRounds = 0 } = options;
  if (!isBound(maxSteps)) badOption("maxSteps", "a whole number above 0");
  if (!isBound(maxRepeats)) badOption("maxRepeats", "a whole number above 0, or Infinity");
  if (failedRounds !== 0 && !isBound(failedRounds)) badOption("failedRounds", "a whole number");
  const given = { source: gate as unknown as GateSource<Run>, build, send };
  const settings = { ...options, maxSteps, maxRepeats, failedRounds };
  const steps = leavable((leaving) => new Loop(api, given, settings, leaving).steps());
  return steps as unknown as Steps<Call, ModelTurn, Message>;
}
