import { storedArguments } from "../../adapters/common/answers.js";
import { callOf } from "../../adapters/common/turn.js";
import { fields, objects, tokens } from "../../adapters/common/wire.js";
import type { Gate } from "../../gate/create-gate.js";
import type { JsonObject } from "../../json.js";
import { endingOf, reportsMalformedCall } from "../../parse/finish.js";
import type { Referee, Ruling } from "../common/referee.js";
import { held, lastNote, restored } from "./held.js";
import { type CallPart, type Ending, isClientCall, type Params, type Part } from "./protocol.js";

/** What the SDK gets in place of the model's parts and ending. */
export interface Outcome extends Ending {
  parts: Part[];
  /** Text to put before the parts. */
  notice: string | undefined;
}

export interface Setting {
  referee: Referee;
  gate: Gate;
  model: string;
  /** The gate's stop condition is in place, so the step that stops is the last and must carry the notice. */
  canStop: boolean;
}

/** One step of the SDK's loop. It takes more than one request if the model sends a call that never arrives. */
export class Step {
  params: Params;
  private failedRounds: number;
  private usage: Ending["usage"] | undefined;

  constructor(
    params: Params,
    private readonly setting: Setting,
  ) {
    this.params = { ...params, prompt: restored(params.prompt) };
    this.failedRounds = Math.max(0, lastNote(params.prompt)?.failedRounds ?? 0);
  }

  /** Gives nothing if the model must be asked again, with the new `params`. */
  async conclude(
    parts: Part[],
    ending: Ending,
    finishReason: string | null | undefined,
  ): Promise<Outcome | undefined> {
    const { referee, gate, model, canStop } = this.setting;
    const { prompt, maxOutputTokens } = this.params;
    const calls = parts
      .filter(isClientCall)
      .map((part) => callOf(part.toolCallId, part.toolName, part.input));
    const { round, rulings } = await referee.decide(
      gate,
      { calls, finishReason, outputTokens: ending.usage.outputTokens.total, maxOutputTokens },
      { failedRounds: this.failedRounds, ids: callIds(this.params), model },
    );
    const usage = this.usage ? addedUsage(this.usage, ending.usage) : ending.usage;
    if (round.action === "retry" && round.feedback) {
      // The SDK's loop ends at a step without calls, so this retry cannot be left to it.
      const feedback = { role: "user", content: [{ type: "text", text: round.feedback }] };
      this.params = { ...this.params, prompt: [...prompt, feedback] };
      this.failedRounds = round.failedRounds;
      this.usage = usage;
      return undefined;
    }

    let next = 0;
    const decided = (part: CallPart): CallPart => {
      const { verdict, id, name } = rulings[next++] as Ruling;
      const isText = gate.tools.some((tool) => tool.text && tool.name === verdict.name);
      const input = isText
        ? textInput(part)
        : (storedArguments(part.input, verdict, { takesText: true }) as string);
      const call = { ...part, toolCallId: id, toolName: name, input };
      return verdict.action === "run" ? call : held(call, verdict, round, input);
    };
    // After any other reason the SDK would leave calls without results. An interruption is the caller's own.
    const goesOn = calls.length > 0 && !["stop", "interrupted"].includes(ending.finishReason.unified);
    return {
      parts: parts.map((part) => (isClientCall(part) ? decided(part) : part)),
      finishReason: goesOn ? { ...ending.finishReason, unified: "tool-calls" } : ending.finishReason,
      usage,
      notice: round.action === "stop" && (canStop || calls.length === 0) ? round.notice : undefined,
    };
  }
}

/** The provider's own word where it says more than the SDK's. */
export function reasonOf({ finishReason: { unified, raw } }: Ending): string | undefined {
  return unified === "other" ||
    endingOf({ finishReason: raw }) === "cut" ||
    reportsMalformedCall({ finishReason: raw })
    ? raw
    : unified;
}

/** The SDK writes free text as a JSON string. */
function textInput({ input }: CallPart): string {
  try {
    JSON.parse(input);
    return input;
  } catch {
    return JSON.stringify(input);
  }
}

function callIds({ prompt }: Params): unknown[] {
  return prompt.flatMap(({ content }) => objects(content).flatMap((part) => part.toolCallId ?? []));
}

function addedUsage(earlier: Ending["usage"], later: Ending["usage"]): Ending["usage"] {
  const sum = (key: keyof Ending["usage"]): JsonObject =>
    Object.fromEntries(
      Object.entries(later[key]).map(([kind, count]) => [kind, tokens(count, fields(earlier[key])[kind])]),
    );
  return { inputTokens: sum("inputTokens"), outputTokens: sum("outputTokens") };
}
