import { callOf } from "../../adapters/common/turn.js";
import { fields, word } from "../../adapters/common/wire.js";
import { respelledName } from "../../gate/names.js";
import type { JsonObject } from "../../json.js";
import type { Verdict } from "../../verdict.js";
import type { Referee } from "../common/referee.js";
import type { Judge } from "./connection.js";

const NOT_MEANT = { schema: { type: "object", not: {} }, aliases: {} };

/** Decides each call as a round of its own, since MCP has no rounds. */
export function judgeWith(referee: Referee): Judge {
  /** A server writes its schemas anew for each list, and the gate knows a schema by its identity. */
  const schemas = new Map<string, { text: string; schema: object }>();
  const schemaOf = (name: string, { inputSchema }: JsonObject): object => {
    const text = JSON.stringify(inputSchema ?? null);
    if (schemas.get(name)?.text !== text) schemas.set(name, { text, schema: JSON.parse(text) });
    return schemas.get(name)?.schema as object;
  };

  return async (params, tools) => {
    const call = callOf(undefined, params.name, params.arguments);
    const byName = new Map(tools.map((tool) => [word(tool.name) ?? "", tool]));
    const meant = byName.has(call.name) ? call.name : respelledName(call.name, byName.keys());
    // The others are there only to be suggested, so a broken schema spoils no tool but its own.
    const specs = Array.from(byName.keys(), (name) =>
      name === meant
        ? ([name, { schema: schemaOf(name, fields(byName.get(name))) }] as const)
        : ([name, NOT_MEANT] as const),
    );
    const { round } = await referee.decide(
      referee.gateFor(specs),
      { calls: [call] },
      { failedRounds: 0, ids: [], model: undefined },
    );
    return round.calls[0] as Verdict;
  };
}
