import type { ToolInfo } from "../../gate/tools.js";
import { wrongShape } from "./wire.js";

/** A gate, as far as an adapter's `tools` needs one. */
export interface HasTools {
  readonly tools: readonly ToolInfo[];
}

/** A tool's JSON Schema. The type names no other keyword, since each SDK types those differently. */
export type ObjectSchema = { type: "object" };

export type Label = { name: string; description?: string };

/**
 * Writes a provider's definition for each tool that is advertised.
 * `defineText` is given by providers that have free-text tools.
 */
export function definitions<Definition>(
  adapter: string,
  gate: HasTools,
  define: (label: Label, schema: ObjectSchema & Record<string, unknown>) => Definition,
  defineText?: (label: Label) => Definition,
): Definition[] {
  if (!Array.isArray(gate?.tools)) wrongShape(`${adapter}.tools`, "a gate, as createGate gives");
  return gate.tools
    .filter(({ advertise }) => advertise !== false)
    .map(({ name, description, jsonSchema, text }: ToolInfo) => {
      const label = description ? { name, description } : { name };
      if (text && defineText) return defineText(label);
      if (jsonSchema) return define(label, asObjectSchema(jsonSchema));
      const mend = text
        ? "this API has no free-text tools. Give it a schema with one string key"
        : 'its schema offers no JSON Schema. Give it a "jsonSchema", or "advertise: false"';
      throw new TypeError(`toolgate: ${adapter}.tools cannot describe "${name}": ${mend}.`);
    });
}

/** Providers want the root to say `type: "object"` itself, even if it is a union or a reference. */
function asObjectSchema(schema: Record<string, unknown>): ObjectSchema & Record<string, unknown> {
  // A copy, since SDKs rewrite schemas in place and the gate's own must not change.
  return { ...JSON.parse(JSON.stringify(schema)), type: "object" };
}
