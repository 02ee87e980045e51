// After a cancel or a stop, the person's next message follows the results. Some servers want a reply between them.
import * as kit from "../../kit.js";

/** The messages, with `reply` before each of the user's that follows one which the model has not answered. */
export function takingTurns(
  messages: readonly unknown[],
  reply: kit.Fields,
  awaitsReply = (message: kit.Fields): boolean => message.role === "user",
): unknown[] {
  return messages.flatMap((message, index) =>
    kit.fieldsOf(message).role === "user" && awaitsReply(kit.fieldsOf(messages[index - 1]))
      ? [reply, message]
      : [message],
  );
}

/**
 * Sends one run's requests as they are, until the server says that roles must alternate. llama.cpp does so on each of
 * its APIs, if the model has one of Mistral's templates.
 */
export function takingTurnsIfAsked(
  key: string,
  reply: kit.Fields,
  awaitsReply?: (message: kit.Fields) => boolean,
): NonNullable<kit.RequestForm["send"]> {
  const complaints = new kit.Complaints((request) => {
    const history = request[key];
    if (!Array.isArray(history)) return request;
    const separated = takingTurns(history, reply, awaitsReply);
    return separated.length > history.length ? { ...request, [key]: separated } : request;
  });
  return (request, send) => complaints.send(request, { send });
}
