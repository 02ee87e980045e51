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
