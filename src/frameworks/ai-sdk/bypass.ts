// Settings that follow the gate's in a spread can put another model in its place, or revive a call that it refused.
// But the SDK tells each tool of its call before anything runs, and the tool can tell that the gate has not passed it.
import * as kit from "../../kit.js";
import { overlay } from "../shared/overlay.js";

/** Enough for every call that is between its verdict and its tool at one time. Both records below have this bound. */
const MOST_KEPT = 10_000;
/**
 * How many calls with each name and id have passed, and have not reached their tool yet. It is a count, since local
 * servers reuse ids. It is shared, since a step's model may come from another `gateAiSdk` than its tools.
 */
const waiting = new Map<string, number>();

/** A digest of each call that has passed and reached its tool. A cache around the gated model gives such a call again. */
const delivered = new Set<string>();

function forgetOldest(record: Map<string, number> | Set<string>): void {
  if (record.size > MOST_KEPT) record.delete(record.keys().next().value as string);
}

export function notePassed(name: string, id: string): void {
  const key = `${name} ${id}`;
  waiting.set(key, (waiting.get(key) ?? 0) + 1);
  forgetOldest(waiting);
}

function requirePassed(name: string, { toolCallId, input }: kit.Fields): void {
  const key = `${name} ${toolCallId}`;
  const count = waiting.get(key) ?? 0;
  const digest = kit.digest(`${key} ${kit.resultText(input)}`);
  if (count === 0 && !delivered.delete(digest)) {
    throw new TypeError(
      `toolgate: a call to "${name}" did not pass the gate, and did not run. Give model, prepareStep, prepareCall and repairToolCall to gateAiSdk, not after it. If the model has a cache, give gateAiSdk the model with its cache.`,
    );
  }
  if (count > 1) waiting.set(key, count - 1);
  else waiting.delete(key);
  forgetOldest(delivered.add(digest));
}

/** The hooks that `watchedTools` made. A tool that is gated again must not ask for two verdicts. */
const hooks = new WeakSet<object>();

function watched(name: string, tool: kit.Fields): kit.Fields {
  const own = tool.onInputAvailable as ((options: kit.Fields) => unknown) | undefined;
  if (own && hooks.has(own)) return tool;
  function onInputAvailable(options: kit.Fields): unknown {
    requirePassed(name, options);
    return own?.call(tool, options);
  }
  hooks.add(onInputAvailable);
  // A spread would lose hidden properties, such as the one that makes a tool the caller of others in code mode.
  const properties = Object.getOwnPropertyDescriptors(tool);
  properties.onInputAvailable = {
    value: onInputAvailable,
    enumerable: true,
    writable: true,
    configurable: true,
  };
  const caller = tool.experimental_toolCaller as { bind?(tools: unknown): kit.Fields } | undefined;
  // Such a tool is made anew for each step.
  if (caller?.bind) {
    const bind = (tools: unknown): kit.Fields => watched(name, caller.bind?.(tools) ?? {});
    properties.experimental_toolCaller = {
      ...properties.experimental_toolCaller,
      value: overlay(caller, { bind }),
    };
  }
  return Object.defineProperties({}, properties);
}

/** The same tools, which throw at a call that has no verdict. */
export function watchedTools<Tools extends object>(tools: Tools): Tools {
  // A copy of a class's instance, such as one of Mastra's tools, would lose its methods.
  const isWatchable = (tool: kit.Fields): boolean =>
    tool?.constructor === Object && (!`${tool.type}`.startsWith("provider") || tool.execute !== undefined);
  return Object.fromEntries(
    Object.entries(tools).map(([name, tool]) => [name, isWatchable(tool) ? watched(name, tool) : tool]),
  ) as Tools;
}
