import type { Handler, ToolSpec } from "../../index.js";
import * as kit from "../../kit.js";
import { type Caller, handlerOf } from "./call.js";
import { inputSchemaOf } from "./tools.js";

interface ToolList {
  tools: readonly { name: string; description?: string | undefined; inputSchema?: object | undefined }[];
}

/** A connected `Client`, of version 1 or 2 of the SDK. */
interface Client extends Caller {
  listTools(params?: { cursor: string }): Promise<ToolList & { nextCursor?: string | undefined }>;
  getServerCapabilities?(): object | undefined;
}

/** Options of `mcpHost`. */
export interface McpHostOptions {
  /** How many milliseconds a call may take. Default: the SDK's, which is 60,000. */
  timeout?: number | undefined;
}

/** Tools whose names are known only at run time. The key with `*` never exists: it keeps the type whole in a spread. */
type Found<Start extends string, Marker extends string = Start> = Record<`${Start}${string}`, ToolSpec> & {
  [Name in `${Marker}*`]?: ToolSpec;
};

/** The key with `*` must be a literal, also where the servers' names are not. */
type FoundOn<Server extends string> = Found<`${Server}__`, string extends Server ? "*__" : `${Server}__`>;

/**
 * Makes the argument of `createGate` from one server's list of tools. Pass `onInvalidTool` too, so that one broken
 * schema costs only its own tool.
 *
 * @example
 * const gate = createGate(mcpTools(await client.listTools()), { onInvalidTool: console.warn });
 */
export function mcpTools(list: ToolList): Found<""> {
  if (!Array.isArray(list?.tools)) kit.wrongShape("mcpTools", "the result of listTools()");
  return Object.fromEntries(
    list.tools
      .filter(isForModel)
      .map(({ name, description, inputSchema }) => [
        name,
        { schema: inputSchemaOf(inputSchema), description: description ?? undefined },
      ]),
  );
}

/** Without `__` or a `_` at its end, no server's name and tool can be taken for another's. */
const SERVER_NAME = /^[a-z][a-z\d]*(?:[_-][a-z\d]+)*$/i;

/**
 * Lists the tools of several servers, each as `server__tool`, with the handlers that call them. Call it again when a
 * server's list changes.
 *
 * @example
 * const { tools, handlers } = await mcpHost({ files: filesClient, web: webClient });
 */
export async function mcpHost<Server extends string>(
  clients: Readonly<Record<Server, Client>>,
  { timeout, ...others }: McpHostOptions = {},
): Promise<{ tools: FoundOn<Server>; handlers: Record<`${Server}__${string}`, Handler> }> {
  const entries = Object.entries<Client>(clients);
  for (const [server, client] of entries) {
    if (typeof client?.listTools !== "function")
      kit.wrongShape(
        "mcpHost",
        `connected clients by name, such as { files: client }, and "${server}" is no client`,
      );
    if (!SERVER_NAME.test(server))
      kit.wrongShape(
        "mcpHost",
        `short names of letters and digits, such as "files" or "my-files", and not "${server}"`,
      );
  }
  if (Object.keys(others).length > 0 || (timeout !== undefined && !(timeout > 0)))
    kit.wrongShape("mcpHost", 'as its one option a "timeout" in milliseconds, above 0');
  const lists = await Promise.all(
    entries.map(async ([server, client]) =>
      (await allTools(client)).filter(isForModel).map((tool) => ({
        ...tool,
        name: `${server}__${tool.name}`,
        handler: handlerOf(client, tool.name, inputSchemaOf(tool.inputSchema), timeout),
      })),
    ),
  );
  const tools = lists.flat();
  return {
    tools: mcpTools({ tools }) as FoundOn<Server>,
    handlers: Object.fromEntries(tools.map(({ name, handler }) => [name, handler])) as Record<
      `${Server}__${string}`,
      Handler
    >,
  };
}

async function allTools(client: Client): Promise<ToolList["tools"]> {
  // A server may offer only resources or prompts, and version 1 of the client would throw.
  if (client.getServerCapabilities?.() && !kit.fieldsOf(client.getServerCapabilities()).tools) return [];
  const pages = [await client.listTools()];
  const cursors = new Set<string>();
  // An empty cursor is a cursor. Only a missing one ends the list.
  for (let cursor = pages[0]?.nextCursor; typeof cursor === "string" && !cursors.has(cursor); ) {
    cursors.add(cursor);
    pages.push(await client.listTools({ cursor }));
    cursor = pages.at(-1)?.nextCursor;
  }
  return pages.flatMap(({ tools }) => tools);
}

/** A tool may be meant only for an app's own interface, or may run only as a task, which a plain call cannot start. */
function isForModel(tool: object): boolean {
  const { _meta, execution } = kit.fieldsOf(tool);
  const { visibility } = kit.fieldsOf(kit.fieldsOf(_meta).ui);
  return (
    (!Array.isArray(visibility) || visibility.includes("model")) &&
    kit.fieldsOf(execution).taskSupport !== "required"
  );
}
