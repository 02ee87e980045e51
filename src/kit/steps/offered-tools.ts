// Some servers let a model call a tool that it remembers from the history, although the request has withdrawn it.
import { ToolNames } from "../../gate/names.js";
import type { HasTools } from "../adapters/definitions.js";
import { type Fields, nonEmpty, objectsIn } from "../fields.js";

/** The names under which some definitions, in any API's form, offer the gate's tools. Nothing means all of them. */
export function offeredTools(
  { tools }: HasTools,
  given: readonly unknown[] | undefined,
): string[] | undefined {
  if (!given) return undefined;
  const definitions = objectsIn(given);
  const names = new ToolNames(tools.map(({ name }) => name));
  const offered = new Map<string, string>();
  for (const shown of definitions.flatMap(namesIn)) {
    const tool = names.find(shown);
    if (tool) offered.set(tool.name, shown);
  }
  for (const { name, advertise } of tools)
    if (advertise === false && definitions.some((definition) => mayHold(definition, name)))
      offered.set(name, name);
  return offered.size < tools.length ? [...offered.values()] : undefined;
}

function namesIn(definition: Fields): string[] {
  const { type, name, tools, functionDeclarations, function_declarations } = definition;
  if (type === "namespace")
    return objectsIn(tools)
      .flatMap(namesIn)
      .map((own) => `${name}.${own}`);
  const nested = [
    definition.function,
    definition.custom,
    definition.toolSpec,
    functionDeclarations,
    function_declarations,
  ];
  return nonEmpty(name) ? [name as string] : objectsIn(nested.flat()).flatMap(namesIn);
}

/** Anthropic's toolsets and Gemini's computer use do not list their tools. */
function mayHold({ type, computerUse }: Fields, name: string): boolean {
  if (computerUse || type === "computer_use") return true;
  return name.includes(".") && `${type}`.startsWith(`${name.split(".")[0]}_toolset`);
}
