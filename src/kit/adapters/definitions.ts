import { advertisedName } from "../../gate/names.js";
import type { ToolInfo } from "../../gate/tools.js";
import { advertise } from "../../schema/advertise/advertise.js";
import type { SchemaRules, StrictRules } from "../../schema/advertise/rules.js";
import { StrictBudget } from "../../schema/advertise/strict.js";
import { wrongShape } from "../fields.js";
import type { PartWriters } from "../output.js";
import { acceptedNames, type Naming, type RenameOptions } from "./naming.js";

export type { SchemaRules };

/** A gate, as far as an adapter's `tools` needs one. */
export interface HasTools {
  readonly tools: readonly ToolInfo[];
}

/** How an API writes tools and calls. */
export interface Dialect extends Naming {
  /** The adapter's name, for its errors. */
  adapter: string;
  /** The ids that it accepts. A call with another gets a new one. */
  ids?: RegExp;
  /** It has tools that take free text. */
  hasTextTools?: boolean;
  /** Arguments are JSON text, not an object. */
  takesText?: boolean;
  /** A call needs no id, and absent arguments are fine. */
  needsNoId?: boolean;
  /** How it writes `portableContent`. Without this, an answer has it as text and `images`. */
  parts?: PartWriters;
  /** What it rejects in a schema. */
  schemas?: SchemaRules;
  /** What the provider rejects in a strict schema, if it has a strict form. */
  strict?: StrictRules;
}

/** A tool as an API accepts it. */
export interface DefinedTool {
  label: { name: string; description?: string };
  /** None for a free-text tool. The type names no other keyword, since each SDK types those differently. */
  schema: { type: "object" } | undefined;
  isStrict: boolean;
}

/** The gate's tools that are advertised, with names and schemas that the API accepts. */
export function definedTools(dialect: Dialect, gate: HasTools, options?: RenameOptions): DefinedTool[] {
  const { adapter, schemas = {}, strict: strictRules, hasTextTools } = dialect;
  if (!Array.isArray(gate?.tools)) wrongShape(`${adapter}.tools`, "a gate, as createGate gives");
  const budget = strictRules && new StrictBudget(strictRules);
  const accepted = acceptedNames(dialect, options);
  return gate.tools
    .filter((tool) => tool.advertise !== false)
    .map(({ name, description, jsonSchema, text, strict }: ToolInfo) => {
      const label = (said: string | undefined): DefinedTool["label"] => ({
        name: advertisedName(name, accepted),
        ...(said && { description: said }),
      });
      if (text && hasTextTools) return { label: label(description), schema: undefined, isStrict: false };
      if (jsonSchema) {
        const { schema, note, isStrict } = advertise(jsonSchema, schemas, description, strict && budget);
        return { label: label([description, note].filter(Boolean).join("\n\n")), schema, isStrict };
      }
      const mend = "this API has no free-text tools. Give it a schema with one string key";
      throw new TypeError(`toolgate: ${adapter}.tools cannot describe "${name}": ${mend}.`);
    });
}
