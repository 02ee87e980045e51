// Trajectories in the Agent Trajectory Interchange Format, as Harbor and others write them.
import * as kit from "../../../kit.js";
import { type FormatReader, type Log, parsedBy } from "../log.js";

export function atif(log: Log): FormatReader {
  function takeStep(step: kit.Fields, agent: kit.Fields, line: number): void {
    // A step that was copied for context counts where it came from, and one that no model made counts nowhere.
    if (step.is_copied_context || step.llm_call_count === 0) log.passOver(step);
    else if (step.source === "agent") addTurn(step, agent, line);
    log.passOver(step.observation, step.message);
  }

  function addTurn(step: kit.Fields, agent: kit.Fields, line: number): void {
    const { tool_calls, message } = step;
    const calls = kit
      .objectsIn(tool_calls)
      .map((call) => kit.toCall(call.tool_call_id, call.function_name, call.arguments));
    if (calls.length > 0) {
      log.note(parsedBy("The writer of the trajectory"));
      // Converters keep the calls' first form there.
      log.passOver(step.extra);
    }
    const text = kit.joinedText([message, ...kit.objectsIn(message).map((part) => part.text)]);
    log.passOver(tool_calls);
    log.addWhole(
      { tool_calls },
      {
        // Some converters give each part of a turn a step, so one with no text is no empty turn.
        turn: { calls, text: kit.nonEmpty(text) },
        line,
        model: step.model_name ?? agent.model_name,
        definitions: agent.tool_definitions,
      },
    );
  }

  function take(record: kit.Fields, line: number): boolean {
    if (!kit.nonEmpty(record.schema_version)?.startsWith("ATIF")) return false;
    if (!Array.isArray(record.steps)) throw new TypeError("It has no steps.");
    for (const step of kit.objectsIn(record.steps)) takeStep(step, kit.fieldsOf(record.agent), line);
    for (const inner of kit.objectsIn(record.subagent_trajectories)) take(inner, line);
    return true;
  }

  return { take };
}
