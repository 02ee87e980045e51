import type { Refuse, Skip, Verdict } from "../../index.js";
import * as kit from "../../kit.js";
import { missingMember } from "../shared/private-members.js";
import { TOKEN_KEY } from "./call.js";

/** What the transports of both major versions of the SDK share. */
export interface Transport {
  start(): Promise<void>;
  send(message: kit.Fields, options?: { relatedRequestId?: unknown }): Promise<void>;
  onmessage?: ((message: kit.Fields, extra?: unknown) => void) | undefined;
  onerror?: ((error: Error) => void) | undefined;
}

/** Decides a call, given the tools that the server lists. */
export type Judge = (request: kit.Fields, tools: kit.Fields[], extra: unknown) => Promise<Verdict>;

/** The server's tools, with the last page that was read or the error that came in its place. */
interface Listing {
  tools: kit.Fields[];
  page: kit.Fields;
  error: unknown;
}

const INVALID_PARAMS = -32602;
const INTERNAL_ERROR = -32603;

/** `page` is the server's own list of tools, which shows what this version of the protocol wants on every result. */
function refusalResult(
  { feedback, confirmToken }: Refuse | Skip,
  { resultType, _meta }: kit.Fields,
): kit.Fields {
  const meta = {
    ...(resultType !== undefined && kit.fieldsOf(_meta)),
    ...(confirmToken && { [TOKEN_KEY]: confirmToken }),
  };
  return {
    content: [{ type: "text", text: feedback }],
    isError: true,
    ...(resultType !== undefined && { resultType }),
    ...(Object.keys(meta).length > 0 && { _meta: meta }),
  };
}

/**
 * Sits between a server and its transport, the one place before validation that both versions offer. For each
 * call it asks the server for its tools as that same client, so it follows every change and every permission.
 */
export class Connection {
  private readonly deliver: NonNullable<Transport["onmessage"]>;
  private readonly send: Transport["send"];
  /** The gate's own requests to the server, each with the call that it serves. */
  private readonly asked = new Map<unknown, { callId: unknown; resolve(response: kit.Fields): void }>();
  /** The calls that the server does not know of yet, and so cannot cancel. Each has a way to give up its place in line. */
  private readonly waiting = new Map<unknown, () => void>();
  /** Settles when every call so far has its list of tools, or has been cancelled. */
  private line: Promise<unknown> = Promise.resolve();
  private count = 0;

  /** Takes over a transport whose handlers the server has set. */
  static intercept(transport: Transport, judge: Judge, entry: kit.Entry): Connection {
    return new Connection(transport, judge, entry);
  }

  private constructor(
    transport: Transport,
    private readonly judge: Judge,
    private readonly entry: kit.Entry,
  ) {
    this.deliver =
      transport.onmessage?.bind(transport) ??
      missingMember(
        "a server's onmessage when its transport starts",
        "@modelcontextprotocol/sdk",
        "@modelcontextprotocol/server",
      );
    this.send = transport.send.bind(transport);
    transport.onmessage = (message, extra) => {
      if (message.method === "notifications/cancelled") this.cancel(kit.fieldsOf(message.params).requestId);
      if (message.method !== "tools/call" || message.id === undefined) this.deliver(message, extra);
      else if (entry.isObserving)
        this.observe(message, extra).catch((error: Error) => transport.onerror?.(error));
      else this.check(message, extra).catch((error: Error) => transport.onerror?.(error));
    };
    transport.send = async (message, options) => {
      const answered = message.method === undefined && this.asked.get(message.id);
      if (answered) return answered.resolve(message);
      const related = this.asked.get(options?.relatedRequestId);
      return this.send(message, related ? { ...options, relatedRequestId: related.callId } : options);
    };
  }

  private async observe(call: kit.Fields, extra: unknown): Promise<void> {
    await this.entry.observe(async () => {
      const { tools, error } = await this.listInOrder(call, extra);
      if (!error) await this.judge(call, tools, extra);
    });
    if (this.waiting.delete(call.id)) this.deliver(call, extra);
  }

  private async check(call: kit.Fields, extra: unknown): Promise<void> {
    const { id } = call;
    const params = kit.fieldsOf(call.params);
    const answer = (response: kit.Fields): Promise<void> => this.send({ ...response, jsonrpc: "2.0", id });
    try {
      const { tools, page, error } = await this.listInOrder(call, extra);
      const verdict = error ? undefined : await this.judge(call, tools, extra);
      if (!this.waiting.delete(id)) return;
      if (!verdict) return await answer({ error });
      if (verdict.action === "run") {
        return this.deliver({ ...call, params: { ...params, arguments: verdict.replay } }, extra);
      }
      // A request for a task takes only a task or an error as its answer.
      if (params.task !== undefined)
        return await answer({ error: { code: INVALID_PARAMS, message: verdict.feedback } });
      await answer({ result: refusalResult(verdict, page) });
    } catch (error) {
      if (this.waiting.delete(id)) {
        await answer({
          error: { code: INTERNAL_ERROR, message: "The call could not be checked, and did not run." },
        });
      }
      throw error;
    }
  }

  private cancel(id: unknown): void {
    this.waiting.get(id)?.();
    this.waiting.delete(id);
  }

  /** Lists may come back in any order, but a server starts its calls in the order in which they came. */
  private async listInOrder(call: kit.Fields, extra: unknown): Promise<Listing> {
    const cancelled = new Promise<void>((resolve) => this.waiting.set(call.id, resolve));
    const listing = this.listTools(call, extra);
    const mine = Promise.race([Promise.allSettled([listing]), cancelled]);
    this.line = this.line.then(() => mine);
    await this.line;
    return listing;
  }

  /** Reads pages until the called tool has been seen. */
  private async listTools(call: kit.Fields, extra: unknown): Promise<Listing> {
    const { name, _meta: meta } = kit.fieldsOf(call.params);
    const { progressToken: _, ..._meta } = kit.fieldsOf(meta);
    const tools: kit.Fields[] = [];
    const cursors = new Set<string | undefined>();
    for (let cursor: string | undefined; ; ) {
      cursors.add(cursor);
      const { result, error } = await this.ask(
        { _meta, ...(cursor !== undefined && { cursor }) },
        call.id,
        extra,
      );
      const page = kit.fieldsOf(result);
      tools.push(...kit.objectsIn(page.tools));
      // An empty cursor is a cursor. Only a missing one ends the list.
      cursor = typeof page.nextCursor === "string" ? page.nextCursor : undefined;
      if (cursors.has(cursor) || tools.some((tool) => tool.name === name)) return { tools, page, error };
    }
  }

  private async ask(params: kit.Fields, callId: unknown, extra: unknown): Promise<kit.Fields> {
    const id = `toolgate/${this.count++}`;
    try {
      return await new Promise((resolve) => {
        this.asked.set(id, { callId, resolve });
        this.deliver({ jsonrpc: "2.0", id, method: "tools/list", params }, extra);
      });
    } finally {
      this.asked.delete(id);
    }
  }
}
