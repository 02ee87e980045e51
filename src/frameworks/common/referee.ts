import { storedName } from "../../adapters/common/answers.js";
import { mendedIds } from "../../adapters/common/ids.js";
import { createGate, type Gate } from "../../gate/create-gate.js";
import type { GateOptions } from "../../gate/options.js";
import type { Schema } from "../../gate/tools.js";
import { isObject } from "../../json.js";
import { badOption } from "../../parse/rules.js";
import type { Round, ToolCall, Turn, Verdict } from "../../verdict.js";
import type { FrameworkOptions } from "./options.js";

/** A framework's tool, as the gate takes it. */
export type Spec = { schema: Schema; jsonSchema?: object | undefined; aliases?: object } | { text: true };
export type Specs = readonly (readonly [name: string, spec: Spec])[];

/** A verdict, with the id and name under which its call should stand in the history. */
export interface Ruling {
  verdict: Verdict;
  id: string;
  name: string;
  namespace: string | undefined;
}

export interface Decision {
  round: Round;
  rulings: Ruling[];
}

export interface Conversation {
  failedRounds: number;
  /** The ids of its earlier calls. */
  ids: readonly unknown[];
  model: string | undefined;
}

/** Decides a framework's turns. It holds only options: tools and state come with each turn. */
export class Referee {
  private readonly aliases: NonNullable<FrameworkOptions["aliases"]>;
  private readonly onRound: FrameworkOptions["onRound"];
  private readonly options: GateOptions;

  constructor({ aliases = {}, onRound, ...options }: FrameworkOptions = {}) {
    if (!isObject(aliases) || !Object.values(aliases).every(isObject)) {
      badOption("aliases", 'an object by tool, such as { read_file: { path: "paths" } }');
    }
    if (onRound !== undefined && typeof onRound !== "function") badOption("onRound", "a function");
    this.aliases = aliases;
    this.onRound = onRound;
    this.options = options;
    // So that a bad option throws now, and not in the middle of a run.
    this.gateFor([]);
  }

  /** For a framework whose tools are all known at the start. */
  requireAliasesAmong(names: readonly string[]): void {
    for (const name of Object.keys(this.aliases)) {
      if (!names.includes(name)) badOption(`aliases.${name}`, `the name of a tool: ${names.join(", ")}`);
    }
  }

  /** Cheap enough for every turn, since compiled schemas are cached. */
  gateFor(specs: Specs): Gate {
    const tools = specs.map(([name, spec]) => [
      name,
      "schema" in spec && Object.hasOwn(this.aliases, name) ? { aliases: this.aliases[name], ...spec } : spec,
    ]);
    return createGate(Object.fromEntries(tools), this.options);
  }

  async decide(gate: Gate, turn: Turn, { failedRounds, ids, model }: Conversation): Promise<Decision> {
    const round = await gate.checkRound(turn, { failedRounds });
    await this.onRound?.(round, { model });
    const mended = mendedIds(turn.calls, true, `${ids.length}`, ids);
    const known = new Set(gate.tools.map(({ name }) => name));
    const rulings = round.calls.map((verdict, index) => ({
      verdict,
      id: mended[index] as string,
      // The framework finds a tool by its name, so one that exists is never mended.
      ...storedName(turn.calls[index] as ToolCall, verdict, known.has(verdict.name) ? /^/ : undefined),
    }));
    return { round, rulings };
  }
}
