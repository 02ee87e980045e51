// Some Chat servers reject what others accept, and a model's name does not tell which. So nothing is changed in advance.

import { digest } from "../base/digest.js";
import { NO_REPLY } from "../feedback/messages.js";
import { type Fields, fieldsOf, objectsIn, patched } from "./fields.js";
import { resultText } from "./output.js";
import { parseErrorReason } from "./server-errors.js";

interface Complaint {
  /** The server's words match each of these. */
  words: RegExp[];
  /** The request in the form that the server wants, or the same object if it has that form already. */
  form(request: Fields, asWritten: Fields): Fields;
}

/** Mistral: "Unexpected role 'user' after role 'tool'". Its templates: "conversation roles must alternate" */
const ABOUT_ROLES = [/user\W{0,3} after (?:role )?\W{0,3}tool|must alternate/i];

const COMPLAINTS: Complaint[] = [
  // Mistral, Databricks: `unknown field "stream_options"`
  {
    words: [/stream_options|include_usage/],
    form: (request, { stream_options }) => {
      const { stream_options: sent, ...rest } = request;
      if (sent === stream_options) return request;
      return stream_options === undefined ? rest : { ...request, stream_options };
    },
  },
  // Mistral: "Tool call id was call_1 but must be a-z, A-Z, 0-9, with a length of 9."
  { words: [/\bids?\b/i, /length (?:of )?9\b/], form: eachMessage((message) => [withShortIds(message)]) },
  { words: ABOUT_ROLES, form: (request) => eachMessage(separatingUsers())(request) },
  // DeepSeek, Moonshot: "Missing `reasoning_content` field", or "must be passed back". Groq's is "unsupported".
  {
    words: [/reasoning_content/, /missing|required|must (?:be passed|include)/i],
    form: eachMessage((message) => [
      message.role === "assistant"
        ? patched(message, { reasoning_content: message.reasoning_content ?? "" })
        : message,
    ]),
  },
];

const MOST_REMEMBERED = 1000;

/** One request for `Complaints` to send. */
export interface Sending<Sent> {
  /** Tells one server from another. */
  server?: string | undefined;
  /** Whether to ask a stream for its usage, which can be the only sign of a cut. */
  asksForUsage?: boolean | undefined;
  send(request: Fields): Sent | PromiseLike<Sent>;
  /** The server's error, for a client that gives it and does not throw it. */
  errorIn?(sent: Sent): unknown;
}

/** Sends requests, by default those of Chat Completions, and remembers the form that each server and model has asked for. */
export class Complaints {
  private readonly heard = new Map<string, Complaint[]>();
  private readonly table: Complaint[];

  /** @param withTurns For another API, of which only the rule on roles is known: the request in the form that keeps it. */
  constructor(withTurns?: (request: Fields) => Fields) {
    this.table = withTurns ? [{ words: ABOUT_ROLES, form: withTurns }] : COMPLAINTS;
  }

  /** After a known complaint, the request goes once more in the form that it asks for. Any other error is passed on. */
  async send<Sent>(request: Fields, { server, asksForUsage, send, errorIn }: Sending<Sent>): Promise<Sent> {
    const key = `${server} ${request.model}`;
    const heeded = [...(this.heard.get(key) ?? [])];
    const wanted = asksForUsage ? withUsage(request) : request;
    for (;;) {
      const outgoing = this.table
        .filter((one) => heeded.includes(one))
        .reduce((conformed, { form }) => form(conformed, request), wanted);
      const heeds = (error: unknown): boolean => {
        const complaint = complaintsIn(error, this.table).find(
          (one) => !heeded.includes(one) && one.form(outgoing, request) !== outgoing,
        );
        if (complaint) heeded.push(complaint);
        return complaint !== undefined;
      };
      let sent: Sent;
      try {
        sent = await send(outgoing);
      } catch (error) {
        if (heeds(error)) continue;
        throw error;
      }
      const error = errorIn?.(sent);
      // An error may only have quoted the request, so a form is kept once it has worked.
      if (error === undefined) this.remember(key, heeded);
      if (error === undefined || !heeds(error)) return sent;
    }
  }

  private remember(key: string, heeded: Complaint[]): void {
    if (heeded.length === 0) return;
    if (this.heard.size >= MOST_REMEMBERED) this.heard.clear();
    this.heard.set(key, heeded);
  }
}

function complaintsIn(error: unknown, table: readonly Complaint[]): Complaint[] {
  // That one quotes the model, which may have written anything.
  if (parseErrorReason(error)) return [];
  const { message, error: body } = fieldsOf(error);
  const said = error instanceof Error ? `${message} ${resultText(body ?? "")}` : resultText(error);
  return table.filter(({ words }) => words.every((word) => word.test(said)));
}

function withUsage(request: Fields): Fields {
  const options = fieldsOf(request.stream_options);
  if (!request.stream || options.include_usage) return request;
  return { ...request, stream_options: { ...options, include_usage: true } };
}

/** The form that replaces each message with what `change` gives for it. */
function eachMessage(change: (message: Fields) => Fields[]): (request: Fields) => Fields {
  return (request) => {
    const before = objectsIn(request.messages);
    const messages = before.flatMap(change);
    return messages.every((message, index) => message === before[index]) ? request : { ...request, messages };
  };
}

function withShortIds(message: Fields): Fields {
  const short = (id: unknown): unknown =>
    typeof id !== "string" || /^[a-z\d]{9}$/i.test(id) ? id : digest(id);
  const calls = objectsIn(message.tool_calls);
  if (calls.every(({ id }) => short(id) === id))
    return patched(message, { tool_call_id: short(message.tool_call_id) });
  return { ...message, tool_calls: calls.map((call) => ({ ...call, id: short(call.id) })) };
}

/** Mistral's templates count neither calls nor results, so a user's message needs a reply in words before the next. */
function separatingUsers(): (message: Fields) => Fields[] {
  let isReplyDue = false;
  return (message) => {
    const needsReply = isReplyDue && message.role === "user";
    if (message.role === "assistant") isReplyDue = objectsIn(message.tool_calls).length > 0;
    else isReplyDue ||= message.role === "user";
    return needsReply ? [{ role: "assistant", content: NO_REPLY }, message] : [message];
  };
}
