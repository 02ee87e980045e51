import * as kit from "../../kit.js";
import { chat } from "../../openai.js";
import type { Exchange, Outcome } from "./exchange.js";
import { errorResponse, withBody } from "./http.js";

/** Asks until a round is good or stops, and gives the last response. */
export async function wholeAnswer(exchange: Exchange): Promise<Response> {
  for (;;) {
    const response = await exchange.send();
    const completion = kit.strictObject(await response.clone().text());
    if (!kit.parseErrorReason(completion)) {
      if (!response.ok || (completion && kit.objectsIn(completion.choices).length === 0)) return response;
      if (!kit.objectsIn(completion?.choices).some(({ message }) => kit.isFields(message)))
        return errorResponse(
          502,
          "the server's answer is no chat completion, so its calls could not be checked.",
        );
    }
    exchange.addUsage(completion?.usage);
    const turn = chat.read(completion as never, exchange.readOptions);
    const outcome = await exchange.decide(turn);
    if (!outcome) continue;
    const choices = decidedChoices(kit.objectsIn(completion?.choices), kit.fieldsOf(turn.message), outcome);
    if (!choices && !exchange.isRetry) return response;
    const { error: _, ...header } = kit.fieldsOf(completion);
    const decided = { ...headerFor(exchange), ...header, ...(choices && { choices }), usage: exchange.usage };
    return withBody(response, JSON.stringify(decided), "application/json");
  }
}

/** What a completion has besides its choices, for when the last attempt ended in an error. */
export function headerFor({ body }: Exchange): kit.Fields {
  return { id: "toolgate", object: "chat.completion", created: 0, model: body.model };
}

/** The one choice that the client may see, or nothing if that is what the server sent. */
function decidedChoices(sent: kit.Fields[], said: kit.Fields, outcome: Outcome): kit.Fields[] | undefined {
  if (outcome.notice !== undefined)
    return [{ index: 0, message: { role: "assistant", content: outcome.notice }, finish_reason: "stop" }];
  const { tool_calls: _, function_call, ...rest } = said;
  const calls = callsOf(outcome.message);
  const isAsSent =
    JSON.stringify(calls) === JSON.stringify(callsOf(said)) && !(calls.tool_calls && function_call);
  // Only the first answer has been checked.
  if (isAsSent && sent.length === 1) return undefined;
  const finish_reason = sent.findLast(({ index }) => index === sent[0]?.index)?.finish_reason;
  return [{ ...sent[0], message: { ...rest, ...calls }, finish_reason }];
}

/** The one field that holds a message's calls. Some servers repeat a call in the older one. */
export function callsOf({ tool_calls, function_call }: kit.Fields): kit.Fields {
  if (tool_calls && !(Array.isArray(tool_calls) && tool_calls.length === 0)) return { tool_calls };
  return function_call ? { function_call } : {};
}
