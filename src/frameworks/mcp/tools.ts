import type { Verdict } from "../../index.js";
import * as kit from "../../kit.js";
import { missingMember } from "../shared/private-members.js";
import type { Judge } from "./connection.js";
import { passesEarlierChecks } from "./permissions.js";
import { isUnlisted, unlistedSpecOf } from "./unlisted-schema.js";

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
  const registry = registryOf(server);

  return async (request, tools, extra) => {
    const params = kit.fieldsOf(request.params);
    const call = kit.toCall(undefined, params.name, params.arguments);
    const byName = new Map(tools.map((tool) => [kit.nonEmpty(tool.name) ?? "", tool]));
    const registered = Object.hasOwn(registry, call.name) ? kit.fieldsOf(registry[call.name]) : undefined;
    const listedSchema = inputSchemaOf(byName.get(call.name)?.inputSchema);
    // The others are there only to be suggested, so a broken schema spoils no tool but its own.
    const specs = Array.from(
      byName.keys(),
      (name): kit.EntryTool => [name, name === call.name ? specOf(listedSchema, registered) : NOT_MEANT],
    );
    // The schema is the server's own, so a broken one is an error of the server's and no fault of the call.
    entry.checkSetup(specs);
    const { round } = await entry.decide(
      specs,
      // Permissions have been checked by the name that was sent.
      { calls: [call], needsExactNames: true },
      {
        failedRounds: 0,
        model: undefined,
        mayRun: ({ replay }) => passesEarlierChecks({ listedSchema, registered }, request, replay, extra),
      },
    );
    return round.calls[0] as Verdict;
  };
}

/** An `McpServer`'s tools by name, each with its own schema and its scopes. A low-level `Server` keeps none. */
function registryOf(server: object): kit.Fields {
  if (!("registerTool" in server)) return {};
  const registry = kit.fieldsOf(server)._registeredTools;
  if (kit.isFields(registry)) return registry;
  missingMember("McpServer's _registeredTools", "@modelcontextprotocol/sdk", "@modelcontextprotocol/server");
}

function specOf(listedSchema: object, registered: kit.Fields | undefined): kit.EntryTool[1] {
  const [jsonSchema] = listedSchemas.known([listedSchema]) as [object];
  // An `McpServer` validates with the tool's own schema, which takes more than its JSON Schema says.
  const schema = registered?.inputSchema as object | undefined;
  if (!schema || !("~standard" in schema)) return { schema: jsonSchema };
  return isUnlisted(listedSchema) ? unlistedSpecOf(schema) : { schema, jsonSchema };
}
