import type * as kit from "../../kit.js";

const ABOUT_TOOLS = ["tools", "tool_choice", "parallel_tool_calls", "toolConfig"];

/** The additions that remove an empty list of tools, which APIs reject, with the fields that need one. */
export function withoutEmptyTools({ tools }: kit.Fields): kit.Fields {
  const isEmpty = Array.isArray(tools) && tools.length === 0;
  return isEmpty ? Object.fromEntries(ABOUT_TOOLS.map((key) => [key, undefined])) : {};
}
