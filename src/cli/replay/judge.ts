// Decides logged turns. Each is judged alone, since the logged model never saw the gate's feedback.
import {
  createGate,
  extendedRepairs,
  type Gate,
  type GateOptions,
  type Round,
  type ToolSpec,
  type Turn,
} from "../../index.js";
import { LARGEST_SIZE, LARGEST_SIZE_OF_SCHEMAS, sizeOf } from "../heap.js";
import { ANY_OBJECT, FREE_TEXT, toolsIn } from "./definitions.js";
import type { LoggedTurn } from "./log.js";

/** Options that let more calls through, each as the report names it. */
const LOOSER: Record<string, GateOptions> = {
  "repairs: extendedRepairs (--repairs extended)": { repairs: extendedRepairs },
  'unknownKeys: "schema"': { unknownKeys: "schema" },
  'formats: "ignore"': { formats: "ignore" },
  "screens: []": { screens: [] },
};

const NO_OPTION_HELPS = ["truncated", "interrupted", "too-large"];

/** Where markup puts a tool's name. With no definitions, a name there is taken for a tool's. */
const BEFORE_NAME = [
  'name="',
  "name>",
  "function=",
  "functions\\.",
  "call:",
  "call>\\s?",
  "\\[TOOL_CALLS\\]\\s?",
];
const NAME_IN_MARKUP = new RegExp(`(?:${BEFORE_NAME.join("|")})([A-Za-z_][\\w.-]{0,63})`, "g");
/** Any data may have a name, so one in JSON counts only beside a key for arguments. */
const NAME_IN_JSON = /name["']\s?:\s?["']([A-Za-z_][\w.-]{0,63})/g;
const ARGUMENTS_KEY = /["'](?:arguments|args|parameters|input)["']\s?:/;
const NO_DEFINITIONS: readonly unknown[] = [];
const MOST_NAMES = 256;
/** A verdict takes several times the room of its call. */
const MOST_CALLS = LARGEST_SIZE / 512;
/** The gates that are kept have definitions of at most this many characters, and each set counts as a few hundred. */
const MOST_KEPT = 1_000_000;
const COST_OF_A_SET = 500;

/**
 * A set of tools, with its gates. Most turns of a log have the same tools. `SchemaCache` would keep only the schemas, and
 * making a gate for each turn slows a replay by a third or more.
 */
interface ToolSet {
  specs: Record<string, ToolSpec>;
  gates: Map<GateOptions | undefined, Gate>;
}

export interface Judged {
  round: Round;
  /** The turn's calls were checked against no schema. */
  lacksSchemas: boolean;
  /** The options that would each let one of its calls run. */
  optionsFor(index: number): string[];
}

export class Judge {
  private readonly sets = new Map<string, ToolSet>();
  private kept = 0;
  private readonly keys = new WeakMap<object, string>();
  private readonly seenNames = new Set<string>();

  /** @param given The tools of `--tools`, which outrank a log's own. */
  constructor(
    private readonly options: GateOptions,
    private readonly given: readonly [string, ToolSpec][],
    private readonly onBrokenSchema: (name: string) => void,
  ) {}

  /** It gives nothing for a turn whose checks would not fit in the heap. */
  judge({ turn, definitions, ownTools = new Map() }: LoggedTurn): Judged | undefined {
    const listed = Array.isArray(definitions) ? definitions : NO_DEFINITIONS;
    const key = this.keys.get(listed) ?? JSON.stringify(listed);
    if (turn.calls.length > MOST_CALLS || (!this.sets.has(key) && sizeOf(key) > LARGEST_SIZE_OF_SCHEMAS))
      return undefined;
    this.keys.set(listed, key);
    const defined = this.setOf(key, () => [...toolsIn(listed), ...this.given]);
    const lacksSchemas = Object.keys(defined.specs).length === 0;
    const others = [
      ...(lacksSchemas ? this.namesIn(turn) : []).map((name) => [name, "object"] as const),
      ...[...ownTools].filter(([name]) => !Object.hasOwn(defined.specs, name)),
    ];
    const set =
      others.length === 0
        ? defined
        : this.setOf(key + JSON.stringify(others), () => [
            ...Object.entries(defined.specs),
            ...others.map(([name, kind]): [string, ToolSpec] => [
              name,
              kind === "text" ? FREE_TEXT : ANY_OBJECT,
            ]),
          ]);
    const roundWith = (looser?: GateOptions): Round =>
      this.gateOf(set, looser).checkRoundSync(turn, { failedRounds: 0 });
    const round = roundWith();
    let looserRounds: [string, Round][] | undefined;
    return {
      round,
      lacksSchemas,
      optionsFor(index) {
        const verdict = round.calls[index];
        if (verdict?.action === "refuse" && NO_OPTION_HELPS.includes(verdict.error.category)) return [];
        looserRounds ??= Object.entries(LOOSER).map(([name, looser]) => [name, roundWith(looser)]);
        return looserRounds.flatMap(([name, { calls }]) => (calls[index]?.action === "run" ? [name] : []));
      },
    };
  }

  /** The names of a turn's calls or, if it has none, all that a call in its text could have. */
  private namesIn({ calls, text = "", reasoning = "" }: Turn): string[] {
    const called = calls.flatMap(({ name, namespace }) =>
      name ? [namespace ? `${namespace}.${name}` : name] : [],
    );
    for (const name of called)
      if (this.seenNames.size < MOST_NAMES && name.length <= 64) this.seenNames.add(name);
    if (calls.length > 0) return called;
    const said = text || reasoning;
    const written = [NAME_IN_MARKUP, ...(ARGUMENTS_KEY.test(said) ? [NAME_IN_JSON] : [])].flatMap((pattern) =>
      Array.from(said.matchAll(pattern), ([, name]) => name as string),
    );
    return [...new Set(["tool", ...this.seenNames, ...written.slice(0, MOST_NAMES)])];
  }

  private setOf(key: string, entries: () => [string, ToolSpec][]): ToolSet {
    let set = this.sets.get(key);
    if (!set) {
      if (this.kept > MOST_KEPT) {
        this.sets.clear();
        this.kept = 0;
      }
      this.kept += key.length + COST_OF_A_SET;
      const specs = Object.fromEntries(entries());
      const onInvalidTool = (name: string): void => {
        specs[name] = ANY_OBJECT;
        this.onBrokenSchema(name);
      };
      createGate(specs, { onInvalidTool });
      set = { specs, gates: new Map() };
      this.sets.set(key, set);
    }
    return set;
  }

  private gateOf({ specs, gates }: ToolSet, looser: GateOptions | undefined): Gate {
    const gate = gates.get(looser) ?? createGate(specs, { ...this.options, ...looser, siblings: "run" });
    gates.set(looser, gate);
    return gate;
  }
}
