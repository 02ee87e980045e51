// What a request's tool choice allows, read from the form of any API or framework.

import type { ToolCall, Turn } from "../base/types.js";
import { isObject } from "../json/value.js";
import type { ToolNames } from "./names.js";

/** The words that name a kind of choice. Any other string may be a tool's name, as in LangChain and OpenAI Agents. */
const KINDS = ["auto", "any", "required", "validated", "function", "custom", "tool", "allowed_tools"];
/** The keys under which one API or another nests the rest of its choice. */
const NESTED = [
  "function",
  "custom",
  "tool",
  "tools",
  "allowed_tools",
  "functionCallingConfig",
  "function_calling_config",
];
const LISTS = ["allowedFunctionNames", "allowed_function_names"];

/** The names of the only tools that may be called, by the request's tools and its choice, or `undefined` if any may. */
export function allowedNames(
  { toolChoice, offeredTools }: Turn,
  names: ToolNames,
): readonly string[] | undefined {
  const chosen = chosenNames(toolChoice, names);
  if (!offeredTools || !chosen) return offeredTools ?? chosen;
  return offeredTools.filter((shown) => {
    const dot = shown.indexOf(".");
    const call = { name: shown.slice(dot + 1), namespace: shown.slice(0, Math.max(dot, 0)) };
    return isChosen(chosen, call, names.find(shown)?.name ?? shown, names);
  });
}

function chosenNames(choice: unknown, names: ToolNames): string[] | undefined {
  if (forbidsCalls(choice)) return [];
  if (typeof choice === "string") return !KINDS.includes(choice) && names.find(choice) ? [choice] : undefined;
  const named = namesIn(choice);
  return named.length > 0 ? named : undefined;
}

export function forbidsCalls(choice: unknown): boolean {
  if (!isObject(choice)) return typeof choice === "string" && choice.toLowerCase() === "none";
  return [choice.type, choice.mode, ...NESTED.map((key) => choice[key])].some(forbidsCalls);
}

function namesIn(choice: unknown): string[] {
  if (typeof choice === "string") return [choice];
  if (Array.isArray(choice)) return choice.flatMap(namesIn);
  if (!isObject(choice)) return [];
  const name = choice.name ?? choice.toolName;
  if (typeof name === "string")
    return [typeof choice.namespace === "string" ? `${choice.namespace}.${name}` : name];
  return [...NESTED, ...LISTS].flatMap((key) => namesIn(choice[key]));
}

/** Whether a call to this tool is among those chosen. A choice may use a stand-in, or name a tool's namespace or its last part. */
export function isChosen(
  chosen: readonly string[],
  call: ToolCall,
  toolName: string,
  names: ToolNames,
): boolean {
  return chosen.some((name) => {
    const tool = names.find(name);
    return tool ? tool.name === toolName : name === call.name || name === call.namespace;
  });
}
