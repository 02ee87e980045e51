import type { Path } from "../base/types.js";
import { anyOf } from "../json/tokens.js";

const LONGEST_NAME = 64;
const LONGEST_LIST = 600;

export function shorten(text: string, length: number): string {
  // Half of a surrogate pair makes some providers reject the whole request.
  return text.length <= length ? text : `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}

/** Keeps text on one line and visible, so that words the model made up cannot pose as the gate's own. */
export function oneLine(text: string): string {
  return text.replace(/[\p{Cc}\p{Cf}\p{Cs}\u2028\u2029]/gu, (character) =>
    character === "\n" ? "\\n" : escaped(character),
  );
}

/** The first character of whatever a chat template may take for one of its own tokens. */
const TOKEN_START = /* @__PURE__ */ new RegExp(
  anyOf(
    "[<[](?=[|｜])", // <|im_end|>, <｜User｜>, [|endofturn|]
    String.raw`<(?=[^\s<>]{1,64}>)`, // </s>, <start_of_turn>, <tool_call>, <turn|>
    String.raw`\[(?=\/?[a-z]?[A-Z_]{3,32}\]|unused\d)`, // [INST], [TOOL_CALLS], [gMASK], [unused9]
    String.raw`\](?=~)|\[(?=e~\[)`, // MiniMax: ]~b], [e~[
    "◁", // Kimi: ◁think▷
  ),
  "g",
);

/** A server may tokenise feedback with its template, so a token that the model wrote must not come back as one. */
export function withoutTokens(text: string): string {
  return text.replace(TOKEN_START, escaped);
}

/** As JSON would write it, so a quoted key still names the same key. */
function escaped(character: string): string {
  return `\\u${character.codePointAt(0)?.toString(16).padStart(4, "0")}`;
}

export function quote(name: string): string {
  return withoutTokens(oneLine(JSON.stringify(shorten(name, LONGEST_NAME))));
}

/** A path as `"edits[0].new"`. A deep one keeps both its ends. */
export function quotePath(path: Path): string {
  const steps = path.map((key, index) =>
    typeof key === "number" ? `[${key}]` : `${index > 0 ? "." : ""}${shorten(key, 40)}`,
  );
  const shown = steps.length > 8 ? [...steps.slice(0, 3), "…", ...steps.slice(-4)] : steps;
  return withoutTokens(oneLine(JSON.stringify(shorten(shown.join(""), 160))));
}

/** As many items as there is room for, and a count of the rest. */
export function list(items: readonly string[]): string {
  let length = 0;
  const shown = items.filter((item, index) => {
    length += item.length + 2;
    return index === 0 || length <= LONGEST_LIST;
  });
  return shown.join(", ") + (shown.length < items.length ? ` and ${items.length - shown.length} more` : "");
}
