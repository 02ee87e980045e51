import { createGate, type Verdict } from "../../index.js";
import * as kit from "../../kit.js";
import type { Judge } from "./connection.js";

const ANY_OBJECT = { type: "object" };
const NOT_MEANT = { schema: { type: "object", not: {} }, aliases: {} };

/** Servers leave the schema out, or leave it empty, for a tool without parameters. */
export function inputSchemaOf(listed: unknown): object {
  return Object.keys(kit.fieldsOf(listed)).length > 0 ? (listed as object) : ANY_OBJECT;
}

/** Decides each call as a round of its own, since MCP has no rounds. */
export function judgeWith(entry: kit.Entry, server: object): Judge {
  /** A server writes its schemas anew for each list, and the gate knows a schema by its identity. */
  const listed = new Map<string, { text: string; jsonSchema: object }>();

  function specOf(name: string, { inputSchema }: kit.Fields): kit.EntryTool[1] {
    const text = JSON.stringify(inputSchemaOf(inputSchema));
    if (listed.get(name)?.text !== text) listed.set(name, { text, jsonSchema: JSON.parse(text) });
    const jsonSchema = listed.get(name)?.jsonSchema as object;
    // An `McpServer` validates with the tool's own schema, which takes more than its JSON Schema says.
    const own = kit.fieldsOf(kit.fieldsOf(server)._registeredTools)[name];
    const schema = kit.fieldsOf(own).inputSchema as object | undefined;
    return schema && "~standard" in schema ? { schema, jsonSchema } : { schema: jsonSchema };
  }

  return async (params, tools) => {
    const call = kit.toCall(undefined, params.name, params.arguments);
    const byName = new Map(tools.map((tool) => [kit.nonEmpty(tool.name) ?? "", tool]));
    const meant = byName.has(call.name) ? call.name : respelled(call.name, [...byName.keys()]);
    // The others are there only to be suggested, so a broken schema spoils no tool but its own.
    const specs = Array.from(
      byName,
      ([name, tool]): kit.EntryTool => [name, name === meant ? specOf(name, tool) : NOT_MEANT],
    );
    // The schema is the server's own, so a broken one is an error of the server's and no fault of the call.
    entry.checkSetup(specs);
    const { round } = await entry.decide(specs, { calls: [call] }, { failedRounds: 0, model: undefined });
    return round.calls[0] as Verdict;
  };
}

/** The tool that a gate would take a name for. */
function respelled(name: string, names: readonly string[]): string {
  const gate = createGate(Object.fromEntries(names.map((one) => [one, ANY_OBJECT])), {
    repairs: ["tool-name"],
  });
  return gate.checkSync({ name }).name;
}
