import type { Handler, ToolSpec } from "../../index.js";
import * as kit from "../../kit.js";
import { mcpResult } from "./result.js";
import { inputSchemaOf } from "./tools.js";

interface ToolList {
  tools: readonly { name: string; description?: string | undefined; inputSchema?: object | undefined }[];
}

/** A connected `Client`, of version 1 or 2 of the SDK. */
interface Client {
  listTools(params?: { cursor: string }): Promise<ToolList & { nextCursor?: string | undefined }>;
  callTool(
    params: { name: string; arguments: Record<string, unknown> },
    ...options: never[]
  ): Promise<object>;
}

/** Tools whose names are known only at run time. The key with `*` never exists: it keeps the type whole in a spread. */
type Found<Start extends string> = Record<`${Start}${string}`, ToolSpec> & {
  [Name in `${Start}*`]?: ToolSpec;
};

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
    list.tools.map(({ name, description, inputSchema }) => [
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
): Promise<{ tools: Found<`${Server}__`>; handlers: Record<`${Server}__${string}`, Handler> }> {
  const entries = Object.entries<Client>(clients);
  if (
    !entries.every(([server, client]) => SERVER_NAME.test(server) && typeof client?.listTools === "function")
  )
    kit.wrongShape(
      "mcpHost",
      "connected clients by short names of letters and digits, such as { files: client }",
    );
  const lists = await Promise.all(
    entries.map(async ([server, client]) =>
      (await allTools(client)).map((tool) => ({
        ...tool,
        name: `${server}__${tool.name}`,
        handler: handlerOf(client, tool.name),
      })),
    ),
  );
  const tools = lists.flat();
  return {
    tools: mcpTools({ tools }) as Found<`${Server}__`>,
    handlers: Object.fromEntries(tools.map(({ name, handler }) => [name, handler])) as Record<
      `${Server}__${string}`,
      Handler
    >,
  };
}

async function allTools(client: Client): Promise<ToolList["tools"]> {
  const pages = [await client.listTools()];
  const cursors = new Set<string>();
  for (let cursor = pages[0]?.nextCursor; cursor && !cursors.has(cursor); cursor = pages.at(-1)?.nextCursor) {
    cursors.add(cursor);
    pages.push(await client.listTools({ cursor }));
  }
  return pages.flatMap(({ tools }) => tools);
}

function handlerOf(client: Client, name: string): Handler {
  return async (args, { signal }) => {
    // Version 1 takes a schema before the options, and its default keeps it out of `length`.
    const options = (client.callTool.length === 2 ? [{ signal }] : [undefined, { signal }]) as never[];
    return mcpResult(await client.callTool({ name, arguments: kit.fieldsOf(args) }, ...options));
  };
}
