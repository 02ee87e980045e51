import type * as kit from "../../kit.js";
import type { MessagesTurn } from "./turn.js";

export const REQUEST: kit.RequestForm<MessagesTurn<unknown>> = {
  history: "messages",
  factsOf: (request) => ({
    model: request.model,
    maxOutputTokens: request.max_tokens,
    toolChoice: request.tool_choice,
    needsWholeStream: Boolean(request.fallbacks),
  }),
  additions: (request, _, last) =>
    last?.container && !request.container ? { container: last.container } : {},
  isPaused: (turn) => turn.finishReason === "pause_turn",
};
