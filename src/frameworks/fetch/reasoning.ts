// A signature holds only for the reasoning that was signed, after the history that it was written for. So the client
// gets that of one attempt: the first that has any, which is the one that followed the client's own history.
import * as kit from "../../kit.js";

/** Where OpenRouter, LiteLLM and Copilot put reasoning that may be signed. */
const SIGNED_KEYS = ["reasoning_details", "thinking_blocks", "reasoning_opaque"];
/** Clients store these under the signature. */
const PLAIN_KEYS = ["reasoning", "reasoning_content", "reasoning_text"];

const detailsOf = (message: kit.Fields): kit.Fields[] => kit.objectsIn(message.reasoning_details);
const isSigned = ({ signature, data }: kit.Fields): boolean => Boolean(signature || data);

/** Gemini signs a call and not its thoughts, and gateways put that among the reasoning, often under the call's id. */
function belongsToCall(detail: kit.Fields, callIds: ReadonlySet<unknown>): boolean {
  const isGeminis = `${detail.format}`.startsWith("google-gemini");
  return isSigned(detail) && (isGeminis || (Boolean(detail.id) && callIds.has(detail.id)));
}

/** Whether a delta has a signature that may belong to a call that is yet to come. */
export function maySignCall(delta: kit.Fields): boolean {
  return detailsOf(delta).some((detail) => belongsToCall(detail, new Set([detail.id])));
}

/** Whether a delta has reasoning of a kind whose signature may follow. */
export function mayBeSigned(delta: kit.Fields): boolean {
  return SIGNED_KEYS.some((key) => Object.keys(delta[key] ?? "").length > 0);
}

/** A message or a delta without the signatures of calls that the client does not get. */
export function withoutCallSignatures(message: kit.Fields, callIds: ReadonlySet<unknown>): kit.Fields {
  return withDetails(
    message,
    detailsOf(message).filter((detail) => !belongsToCall(detail, callIds)),
  );
}

/** The reasoning of a failed attempt's message, if it is signed. */
export function signedReasoningOf(
  message: kit.Fields,
  callIds: ReadonlySet<unknown>,
): kit.Fields | undefined {
  const own = withoutCallSignatures(message, callIds);
  const blocks = [...detailsOf(own), ...kit.objectsIn(own.thinking_blocks)];
  return blocks.some(isSigned) || own.reasoning_opaque ? own : undefined;
}

/** A later attempt's message or delta, with this reasoning in place of its own. Its calls keep their signatures. */
export function withReasoning(
  message: kit.Fields,
  reasoning: kit.Fields,
  callIds: ReadonlySet<unknown>,
): kit.Fields {
  const replaced = { ...message };
  for (const key of [...SIGNED_KEYS, ...PLAIN_KEYS]) replaced[key] = reasoning[key];
  // LiteLLM repeats its blocks here.
  const repeated = kit.fieldsOf(message.provider_specific_fields);
  if (repeated.thinking_blocks)
    replaced.provider_specific_fields = withReasoning(repeated, reasoning, callIds);
  const ofCalls = detailsOf(message).filter((detail) => belongsToCall(detail, callIds));
  return withDetails(replaced, [...detailsOf(reasoning), ...ofCalls]);
}

function withDetails(message: kit.Fields, details: kit.Fields[]): kit.Fields {
  if (details.length === detailsOf(message).length) return message;
  return { ...message, reasoning_details: details.length > 0 ? details : undefined };
}
