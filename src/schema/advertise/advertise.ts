import type { JsonObject } from "../../json/value.js";
import { documentOf, type SchemaDocument } from "./document.js";
import { reachable } from "./references.js";
import { rewrite } from "./rewrite.js";
import type { SchemaRules } from "./rules.js";
import { mayBeStrict, type StrictBudget } from "./strict.js";

export interface Advertised {
  schema: { type: "object" };
  /** What was dropped from the root, in words for the tool's description. */
  note: string;
  isStrict: boolean;
}

/**
 * A tool's schema as a provider accepts it. It may say less than the original, and never something else.
 * With a budget it is in the provider's strict form, if the tool can be said in that.
 */
export function advertise(
  jsonSchema: JsonObject,
  rules: SchemaRules,
  toolDescription: string | undefined,
  budget: StrictBudget | undefined,
): Advertised {
  const document = documentOf(jsonSchema);
  const finish = (result: SchemaDocument, rootNote: string, isStrict: boolean): Advertised => {
    // A root's own description is most often the tool's too.
    const isRepeated =
      toolDescription !== undefined &&
      toolDescription === jsonSchema.description &&
      rootNote.startsWith(toolDescription);
    return {
      schema: withDefinitions(result),
      note: isRepeated ? rootNote.slice(toolDescription.length).trim() : rootNote,
      isStrict,
    };
  };
  if (budget && mayBeStrict(document, rules)) {
    const rewritten = rewrite(document, { ...rules, ...budget.rules });
    const strict = budget.take(rewritten);
    if (strict) return finish(strict, rewritten.rootNote, true);
  }
  const rewritten = rewrite(document, rules);
  return finish(rewritten, rewritten.rootNote, false);
}

function withDefinitions({ root, definitions }: SchemaDocument): { type: "object" } {
  const used = Array.from(reachable(root, definitions).names, (name) => [
    name.split("/").at(-1),
    definitions.get(name),
  ]);
  return { ...root, type: "object", ...(used.length > 0 && { $defs: Object.fromEntries(used) }) };
}
