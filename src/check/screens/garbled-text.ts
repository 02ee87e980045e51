// biome-ignore-all lint/suspicious/noControlCharactersInRegex: control characters are this screen's subject
import { anyOf, matchesAt, runOf } from "../../json/tokens.js";
import { MOST_NAMED, namesOnePath, type Sign, type Site, signOf } from "./site.js";

const PLAIN = /* @__PURE__ */ runOf(String.raw`[\n -\ud7ff]`);
/** What is left of a LaTeX command whose `\t` became a tab: `\times`, `\theta`, `\text`, `\tau` and so on. */
const AFTER_LOST_T = "imes|he[tr]|rian|ext|ilde|frac|(?:a[un]|op?)[^a-z]";
/** A tab or a return is a suspect only by the letters after it. */
const LAYOUT = String.raw`\t+(?!${AFTER_LOST_T})|\r(?![a-z])`;
/** Passes the characters that are no suspects, in one go, which is far quicker than a search for those that are. */
const ORDINARY = /* @__PURE__ */ new RegExp(`${PLAIN}(?:(?:${LAYOUT})${PLAIN}){0,1024}`, "y");

/** A backspace that is not one of a run, an erased character, a key by itself, or overstruck text as in `man`. */
const LONE_BACKSPACE = [
  String.raw`(?<![\x08_]|\x08 )\x08(?!\x08| \x08)`,
  String.raw`(?<!^\x08(?=$))`,
  String.raw`(?!(?<=(.)\x08)\1)`,
].join("");
/** After a tab: the rest of `\tau`, `\tan`, `\to` or `\top`, and then the `$` that closes a formula. */
const SHORT_COMMAND = String.raw`(?=(?:au|an|op?)(?![a-zA-Z])[^$\n]{0,80}\$(?![({\w]))`;
/** Before that tab: the `$` that opens the formula, and perhaps some of it up to an operator. */
const FORMULA_SO_FAR = String.raw`(?<=\$(?:[^$\n\t]{0,80}[ =(^_{])?\t)`;

/** Each is matched at a suspect character, and shows that an escape was miswritten or a character was lost. */
const SIGNS: readonly RegExp[] = [
  // A run of NULs, or one before the text.
  /\0\0|^\0[^\0]/y,
  // Halves of a `\u` escape. Terminals and record formats use few of these.
  /* @__PURE__ */ new RegExp(
    anyOf(
      String.raw`[\x0e-\x19][\da-f]`, // \u000e9 for \u00e9
      String.raw`(?<=\w)[\x13\x14\x18\x19]\w`, // it\u0019s for it\u2019s
      String.raw`(?<= )[\x13\x14] `, // \u0014 for the dash \u2014
      String.raw`[\x02-\x06](?:\d[\da-f]|[a-f]\d)`, // \u000430 for \u0430
    ),
    "iy",
  ),
  // A word boundary, `\begin` or `\beta`.
  /* @__PURE__ */ new RegExp(LONE_BACKSPACE, "y"),
  // `\frac`, `\forall`. A page break has its own line.
  /\f[a-z]/y,
  // LaTeX commands that leave no word when their first letter is gone.
  /\t(?:imes|heta|herefore|riangle[a-z]*)(?![a-zA-Z])/y,
  /\t(?:ext[a-z]{0,6}|ilde|frac)\{/y,
  /\r(?:ight(?:arrow)?|ho|angle)(?![a-zA-Z])/y,
  // Short ones leave a word, so they count only inside a formula.
  /* @__PURE__ */ new RegExp(String.raw`\t${SHORT_COMMAND}${FORMULA_SO_FAR}`, "y"),
  // Half of a surrogate pair.
  /[\ud800-\udbff](?![\udc00-\udfff])/y,
  /(?<![\ud800-\udbff])[\udc00-\udfff]/y,
  // The replacement character, in a word.
  /(?<=\p{L})\ufffd|\ufffd\p{L}/uy,
];

/** After a file's name, a NUL is a separator. */
const NUL = String.raw`(?<![./][\w-]{1,64})\0`;
/** `\u00e9` written as `\u0000e9`. */
const NUL_BEFORE_HEX = /* @__PURE__ */ new RegExp(String.raw`${NUL}[89a-f][\da-f]`, "iy");
const WORD_GOES_ON = String.raw`(?=[\p{Ll}\p{Lo}]|[,.]? )`;
/** Prose has a space nearby, and `key\0value` has none. */
const NEAR_SPACE = anyOf(String.raw`(?<= [^\0\n]{1,32}\0)`, String.raw`(?=[^\0\n]{0,32} )`);
/** A NUL in place of a letter. */
const NUL_IN_PROSE = /* @__PURE__ */ new RegExp(
  String.raw`(?<=\p{L})${NUL}${WORD_GOES_ON}${NEAR_SPACE}`,
  "uy",
);
/** A whole value that is `C:\temp\new` with its backslashes gone. */
const SWALLOWED_PATH = /^[C-Hc-h]:[\t\r][a-z][\w.\t\r\n-]{0,256}$(?<!\s)/;
/** `src\new` or `.\test` with its backslashes gone, which only its key shows to be a path. */
const SWALLOWED_NAME = /^[^\t\n\r]{1,256}[\t\n\r](?=[\w.\\/-])/;
const LONGEST_PATH = 260;

/** Characters that only damage explains. Control characters that came raw were never escapes. */
export function findGarbled(text: string, site: Site): Sign | undefined {
  const seen = new Set<string>();
  const lost = lostSeparator(text, site);
  if (lost !== undefined && !cameRaw(text.charAt(lost), site)) seen.add(codePointAt(text, lost));
  // In a list that ends with a NUL, the others are separators too.
  const signs = text.endsWith("\0") ? SIGNS : ALL_SIGNS;
  for (let at = 0; matchesAt(ORDINARY, text, at) && ORDINARY.lastIndex < text.length; at++) {
    at = ORDINARY.lastIndex;
    if (signs.some((sign) => matchesAt(sign, text, at)) && !cameRaw(text.charAt(at), site))
      seen.add(codePointAt(text, at));
    if (seen.size > MOST_NAMED) break;
  }
  return signOf(seen);
}

/** Where a path has a control character in place of a backslash and a letter. */
function lostSeparator(text: string, { path }: Site): number | undefined {
  if (text.length > LONGEST_PATH) return undefined;
  if (SWALLOWED_PATH.test(text)) return 2;
  const start = SWALLOWED_NAME.exec(text)?.[0];
  if (start === undefined) return undefined;
  // Each item of `paths` is one path, and a `file` may be a file's content.
  const key = typeof path.at(-1) === "number" ? `${path.at(-2)}`.replace(/s$/, "") : path.at(-1);
  return !/file$/i.test(`${key}`) && namesOnePath(key) ? start.length - 1 : undefined;
}

const ALL_SIGNS = [...SIGNS, NUL_BEFORE_HEX, NUL_IN_PROSE];

function codePointAt(text: string, at: number): string {
  return `U+${hexOf(text.charAt(at)).toUpperCase()}`;
}

function hexOf(character: string): string {
  return character.charCodeAt(0).toString(16).padStart(4, "0");
}

/** Whether the text that was sent has a control character as it is, and nowhere as an escape. */
function cameRaw(character: string, { sent, cameRaw: known }: Site): boolean {
  if (typeof sent !== "string" || character >= " ") return false;
  const escapes = `\\${JSON.stringify(character).slice(1, -1)}[^\\s\\\\]|\\\\u${hexOf(character)}`;
  // Pattern comes from the line above: two fixed spellings of one character, with no repetition.
  const answer = known.get(character) ?? (sent.includes(character) && !new RegExp(escapes, "i").test(sent));
  known.set(character, answer);
  return answer;
}
