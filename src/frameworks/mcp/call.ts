// A host's call to one tool of one server.
import { createGate, type Handler, type Run } from "../../index.js";
import * as kit from "../../kit.js";
import { mcpResult } from "./result.js";

/** The key of a result's `_meta` under which `gateServer` repeats the token that its feedback offers. */
export const TOKEN_KEY = "toolgate/confirmToken";

/** What a host needs of a connected `Client` to call a tool, in version 1 or 2 of the SDK. */
export interface Caller {
  callTool(
    params: { name: string; arguments: Record<string, unknown> },
    ...options: never[]
  ): Promise<object>;
}

/** The codes with which a server turns a request down: an invalid request, an unknown method and invalid parameters. */
const TURNED_DOWN: unknown[] = [-32600, -32601, -32602];

/**
 * Version 1 takes a schema before the options. Version 2 is known by a method of its own, since a wrapper for tracing
 * hides how many parameters `callTool` has. That number tells only for an object that stands in for a client.
 */
function takesOptionsSecond(client: Caller): boolean {
  return "getNegotiatedProtocolVersion" in client || client.callTool.length === 2;
}

export function handlerOf(
  client: Caller,
  name: string,
  schema: object,
  timeout: number | undefined,
): Handler {
  async function send(args: kit.Fields, signal: AbortSignal | undefined): Promise<kit.Fields> {
    const own = { signal, ...(timeout !== undefined && { timeout }) };
    const options = (takesOptionsSecond(client) ? [own] : [undefined, own]) as never[];
    const isClosed = "transport" in client && !client.transport;
    try {
      return kit.fieldsOf(await client.callTool({ name, arguments: args }, ...options));
    } catch (cause) {
      const { code, message } = kit.fieldsOf(cause);
      // A server may say the same words after it has begun, and a client's wrapper may connect again.
      if (isClosed && message === "Not connected") throw cause;
      // The client uses the same codes for a result that does not fit the tool's output schema, after the tool has run.
      if (TURNED_DOWN.includes(code) && !/structured content/i.test(`${message}`)) throw cause;
      throw new kit.NoAnswer(kit.nonEmpty(message) ?? "cancelled", { cause });
    }
  }

  /** The host's gate has taken the model's `_confirm` out, and a gated server has a token of its own for the same values. */
  function isAnswered(offer: string, call: Run): boolean {
    if (offer === kit.tokenSentWith(call)) return true;
    if (!call.confirmed) return false;
    const verdict = createGate({ [name]: { schema, enforceSchema: false } }).checkSync({
      name,
      arguments: call.replay,
    });
    return verdict.action === "refuse" && verdict.confirmToken === offer;
  }

  return async (given, { call, signal }) => {
    const args = kit.fieldsOf(given);
    const result = await send(args, signal);
    const offer = kit.nonEmpty(kit.fieldsOf(result._meta)[TOKEN_KEY]);
    if (offer && isAnswered(offer, call)) return mcpResult(await send({ ...args, _confirm: offer }, signal));
    // A call has room for one token, so the model could only take turns between the two.
    if (offer && call.confirmed)
      throw new kit.ToolError(
        "the server found more damage in these values, and they cannot be confirmed. Do not send them again.",
      );
    return mcpResult(result);
  };
}
