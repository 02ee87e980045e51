// The careless ways in which models write a string into JSON.

/** Quotes and backslashes are escaped, but every control character is raw. */
export const withRawControls = (text) => `"${text.replace(/["\\]/g, "\\$&")}"`;

/** Valid JSON, except that a backslash stays single wherever that makes an invalid escape. */
export const withStrayEscapes = (text) =>
  JSON.stringify(text).replace(
    /\\\\(?=[^"\\/bfnrtu]|u(?![\da-fA-F]{4}))(?=.)|(\\.)/gs,
    (_, kept) => kept ?? "\\",
  );

export const writeCall = (content) => `{"path":"a.txt","content":${content}}`;

/** Quotes and control characters are escaped, but no backslash is ever doubled. */
export const withSingleBackslashes = (text) =>
  JSON.stringify(text).replace(/\\(.)/gs, (all, next) => (next === "\\" ? next : all));

/** The same, and tabs are left raw. */
export const withRawTabs = (text) =>
  `"${text
    .split("\t")
    .map((part) => withSingleBackslashes(part).slice(1, -1))
    .join("\t")}"`;

/** No backslash is doubled, and line breaks are left raw. */
export const withRawLines = (text) =>
  `"${text
    .split("\n")
    .map((line) => withSingleBackslashes(line).slice(1, -1))
    .join("\n")}"`;

/** The middle one of the escapes of `json` that `isWanted` picks, replaced. With none, the text stays valid. */
function slipOnce(json, isWanted, slip) {
  const escapes = [...json.matchAll(/\\./g)].filter(({ 0: sequence, index }) =>
    isWanted(sequence, json[index + 2]),
  );
  const chosen = escapes[escapes.length >> 1];
  return chosen ? json.slice(0, chosen.index) + slip + json.slice(chosen.index + 2) : json;
}

/** Correct JSON, but for one backslash that is left single where that makes an invalid escape. */
export const withOneSingleBackslash = (text) =>
  slipOnce(
    JSON.stringify(text),
    (sequence, next) => sequence === "\\\\" && !'"\\/bfnrtu'.includes(next),
    "\\",
  );

/** Correct JSON, but for one line break that is left raw. */
export const withOneRawLineBreak = (text) =>
  slipOnce(JSON.stringify(text), (sequence) => sequence === "\\n", "\n");

/** Correct JSON, but for one `\'` of the text's own, whose backslash is left single. */
export const withOneEscapedApostrophe = (text) =>
  slipOnce(JSON.stringify(text), (sequence, next) => sequence === "\\\\" && next === "'", "\\");

/** The text with its first apostrophe inside a word escaped, as a program must inside single quotes. */
export const escapingAnApostrophe = (text) => text.replace(/(?<=\w)'(?=\w)/, "\\'");
