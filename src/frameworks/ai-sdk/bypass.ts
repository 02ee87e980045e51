// Settings that follow the gate's in a spread can put another model in its place, and nothing here can prevent that.
// But the tools still hear of each call, and can tell that the gate has not seen it.
import type * as kit from "../../kit.js";

/** Enough for every call that is between its verdict and its tool at one time. */
const MOST_REMEMBERED = 10_000;
/** Shared, since a step's model may come from another `gateAiSdk` than its tools. */
const passedIds = new Set<unknown>();

export function notePassed(id: string): void {
  passedIds.delete(id);
  passedIds.add(id);
  if (passedIds.size > MOST_REMEMBERED) passedIds.delete(passedIds.values().next().value);
}

/** The same tools, which warn of a call that has no verdict. */
export function watchedTools<Tools extends object>(tools: Tools, entry: kit.Entry): Tools {
  const watched = (tool: kit.Fields): kit.Fields => ({
    ...tool,
    onInputAvailable(options: kit.Fields): unknown {
      if (!passedIds.has(options.toolCallId) && !options.providerExecuted) {
        entry.warnOnce(
          "a call reached its tool without passing the gate. Give model, prepareStep, prepareCall and repairToolCall to gateAiSdk, not after it.",
        );
      }
      return (tool.onInputAvailable as ((options: kit.Fields) => unknown) | undefined)?.(options);
    },
  });
  // A copy of a class's instance, such as one of Mastra's tools, would lose its methods.
  const isOwnPlainTool = (tool: kit.Fields): boolean =>
    tool?.constructor === Object && !`${tool.type}`.startsWith("provider");
  return Object.fromEntries(
    Object.entries(tools).map(([name, tool]) => [name, isOwnPlainTool(tool) ? watched(tool) : tool]),
  ) as Tools;
}
