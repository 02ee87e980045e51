import type { Verdict } from "../../index.js";
import * as kit from "../../kit.js";
import type { Judge } from "./connection.js";

const ANY_OBJECT = { type: "object" };
const NOT_MEANT = { schema: { type: "object", not: {} }, aliases: {} };
/** A server writes its schemas anew for each list, and over HTTP there may be a new server for each request. */
const listedSchemas = new kit.SchemaCache();

/** Servers leave the schema out, or leave it empty, for a tool without parameters. */
export function inputSchemaOf(listed: unknown): object {
  return Object.keys(kit.fieldsOf(listed)).length > 0 ? (listed as object) : ANY_OBJECT;
}

/** Decides each call as a round of its own, since MCP has no rounds. */
export function judgeWith(entry: kit.Entry, server: object): Judge {
  const registered = (name: string): kit.Fields =>
    kit.fieldsOf(kit.fieldsOf(kit.fieldsOf(server)._registeredTools)[name]);

  function specOf(name: string, { inputSchema }: kit.Fields): kit.EntryTool[1] {
    const [jsonSchema] = listedSchemas.known([inputSchemaOf(inputSchema)]) as [object];
    // An `McpServer` validates with the tool's own schema, which takes more than its JSON Schema says.
    const schema = registered(name).inputSchema as object | undefined;
    return schema && "~standard" in schema ? { schema, jsonSchema } : { schema: jsonSchema };
  }

  return async (request, tools, extra) => {
    const params = kit.fieldsOf(request.params);
    const call = kit.toCall(undefined, params.name, params.arguments);
    const byName = new Map(tools.map((tool) => [kit.nonEmpty(tool.name) ?? "", tool]));
    // The others are there only to be suggested, so a broken schema spoils no tool but its own.
    const specs = Array.from(
      byName,
      ([name, tool]): kit.EntryTool => [name, name === call.name ? specOf(name, tool) : NOT_MEANT],
    );
    // The schema is the server's own, so a broken one is an error of the server's and no fault of the call.
    entry.checkSetup(specs);
    const tool = { ...registered(call.name), inputSchema: byName.get(call.name)?.inputSchema };
    const { round } = await entry.decide(
      specs,
      // Permissions have been checked by the name that was sent.
      { calls: [call], needsExactNames: true },
      {
        failedRounds: 0,
        model: undefined,
        mayRun: ({ replay }) => passesEarlierChecks(tool, request, replay, extra),
      },
    );
    return round.calls[0] as Verdict;
  };
}

// Over HTTP, the SDK checks a call's headers and scopes before the gate sees it. A repair must not slip past either.

/** The arguments that a schema mirrors in `Mcp-Param-*` headers, in the schema's order. */
function headerValues(schema: unknown, value: unknown): unknown[] {
  const { "x-mcp-header": header, properties } = kit.fieldsOf(schema);
  if (header !== undefined) return [value ?? null];
  return Object.entries(kit.fieldsOf(properties)).flatMap(([key, member]) =>
    headerValues(member, kit.fieldsOf(value)[key]),
  );
}

/**
 * Whether a call with repaired arguments passes the checks that it passed as it was sent.
 *
 * @param tool The tool as an `McpServer` holds it, with the listed `inputSchema`.
 */
export async function passesEarlierChecks(
  { inputSchema, scopeChallenge }: kit.Fields,
  request: kit.Fields,
  repaired: kit.Fields,
  extra: unknown,
): Promise<boolean> {
  const params = kit.fieldsOf(request.params);
  const sent = headerValues(inputSchema, params.arguments);
  if (headerValues(inputSchema, repaired).some((value, index) => value !== sent[index])) return false;
  if (typeof scopeChallenge !== "function") return true;
  if (JSON.stringify(repaired) === JSON.stringify(params.arguments ?? {})) return true;
  const { authInfo } = kit.fieldsOf(extra);
  const challenge: unknown = await scopeChallenge({
    request: { ...request, params: { ...params, arguments: repaired } },
    authInfo,
  });
  return challenge === undefined;
}
