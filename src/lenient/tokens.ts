/** A key, a value or a punctuation mark of the payload. */
export interface Token {
  /** As written, except that curly quotes around a string are made straight. */
  text: string;
  kind: "string" | "word" | "mark";
  /** Nothing separates it from the token before. */
  touches: boolean;
}

const FENCE = /^\s*(`{3,}|~{3,})[\w+-]*/;
const TOKEN = new RegExp(
  [
    /(?<space>\s+)/,
    /(?<comment>\/\/[^\n\r]*|\/\*.*?\*\/)/,
    /(?<mark>[{}[\],:])/,
    /(?<straight>"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')/,
    // With a straight quote inside, the string may have been closed by it.
    /(?<curly>[“”](?:[^“”"\\]|\\[^“”])*[“”]|[‘’](?:[^‘’'"\\]|\\[^‘’'])*[‘’])/,
    /[\p{L}\d_$.+-]+/u,
  ]
    .map(({ source }) => source)
    .join("|"),
  "suy",
);
// An ellipsis stands for something left out, and `7 // 2` is a division in Python.
const IS_NO_REMARK = /\.\.\.|…|^\/\/[\s(]*\d[-+*/\d.,()\s]*$/;

/** Splits a payload into tokens, without its comments and fence. Gives nothing at any doubt. */
export function tokenize(payload: string): Token[] | undefined {
  const text = withoutFence(payload);
  if (text === undefined) return undefined;
  const tokens: Token[] = [];
  let touches = false;
  let lastQuote = '"';
  for (let at = 0; at < text.length; at = TOKEN.lastIndex) {
    TOKEN.lastIndex = at;
    const match = TOKEN.exec(text);
    if (!match) return undefined;
    const { space, comment, mark, straight, curly } = match.groups as Record<string, string | undefined>;
    if (comment) {
      // Either sign suggests the rest of a string with an unescaped quote, as in `"href="//host""`.
      const mayBeText = (touches && tokens.at(-1)?.kind !== "mark") || comment.includes(lastQuote);
      if (mayBeText || IS_NO_REMARK.test(comment)) return undefined;
    } else if (straight ?? curly) {
      tokens.push({ text: straight ?? `"${match[0].slice(1, -1)}"`, kind: "string", touches });
      lastQuote = match[0].slice(-1);
    } else if (!space) {
      tokens.push({ text: match[0], kind: mark ? "mark" : "word", touches });
    }
    touches = !space && !comment;
  }
  return tokens;
}

/** Gives nothing if a fence is opened and not closed. */
function withoutFence(payload: string): string | undefined {
  const [opening, fence] = FENCE.exec(payload) ?? [];
  if (!opening || !fence) return payload;
  const rest = payload.slice(opening.length).trimEnd();
  return rest.endsWith(fence) ? rest.slice(0, -fence.length) : undefined;
}
