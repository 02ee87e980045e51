// biome-ignore-all lint/suspicious/noControlCharactersInRegex: control characters are this screen's subject
import { matchesAt, runOf } from "../../json/tokens.js";
import { MOST_NAMED, type Sign, type Site, signOf } from "./site.js";

const PLAIN = /* @__PURE__ */ runOf(String.raw`[\n -\ud7ff]`);
/** A tab or a return is a suspect only by the letters after it. */
const LAYOUT = String.raw`\t+(?!imes|he[tr]|rian|ext|ilde|frac|(?:a[un]|op?)[^a-z])|\r(?![a-z])`;
/** Passes the characters that are no suspects, in one go, which is far quicker than a search for those that are. */
const ORDINARY = /* @__PURE__ */ new RegExp(`${PLAIN}(?:(?:${LAYOUT})${PLAIN}){0,1024}`, "y");

/** Each is matched at a suspect character, and shows that an escape was miswritten or a character was lost. */
const SIGNS: readonly RegExp[] = [
  // A run of NULs, or one before the text.
  /\0\0|^\0[^\0]/y,
  // Halves of a `\u` escape, such as `\u0019` for `\u2019`. Terminals and record formats use few of these.
  /[\x0e-\x19][\da-f]|(?<=\w)[\x13\x14\x18\x19]\w|(?<= )[\x13\x14] |[\x02-\x06](?:\d[\da-f]|[a-f]\d)/iy,
  // A word boundary, `\begin` or `\beta`. Not a run of backspaces, an erased character or overstruck text.
  /(?<![\x08_]|\x08 )\x08(?!\x08| \x08)(?<!^\x08(?=$))(?!(?<=(.)\x08)\1)/y,
  // `\frac`, `\forall`. A page break has its own line.
  /\f[a-z]/y,
  // LaTeX commands that leave no word when their first letter is gone, and short ones inside a formula.
  /\t(?:imes|heta|herefore|riangle[a-z]*|(?:ext[a-z]{0,6}|ilde|frac)(?=\{))(?![a-zA-Z])/y,
  /\t(?=(?:au|an|op?)(?![a-zA-Z])[^$\n]{0,80}\$(?![({\w]))(?<=\$(?:[^$\n\t]{0,80}[ =(^_{])?\t)/y,
  /\r(?:ight(?:arrow)?|ho|angle)(?![a-zA-Z])/y,
  // Half of a surrogate pair.
  /[\ud800-\udbff](?![\udc00-\udfff])|(?<![\ud800-\udbff])[\udc00-\udfff]/y,
  // The replacement character, in a word.
  /(?<=\p{L})\ufffd|\ufffd\p{L}/uy,
];

/** `\u00e9` written as `\u0000e9`. After a file's name, a NUL is a separator. */
const NUL_BEFORE_HEX = /(?<![./][\w-]{1,64})\0[89a-f][\da-f]/iy;
/** A NUL in place of a letter, with a space nearby. `key\0value` has none. */
const NUL_IN_PROSE =
  /(?<=\p{L})(?<![./][\w-]{1,64})\0(?=[\p{Ll}\p{Lo}]|[,.]? )(?:(?<= [^\0\n]{1,32}\0)|(?=[^\0\n]{0,32} ))/uy;
/** A whole value that is `C:\temp\new` with its backslashes gone. */
const SWALLOWED_PATH = /^[C-Hc-h]:[\t\r][a-z][\w.\t\r\n-]{0,256}$(?<!\s)/;

/** Characters that only damage explains. Control characters that came raw were never escapes. */
export function findGarbled(text: string, site: Site): Sign | undefined {
  const seen = new Set<string>();
  if (SWALLOWED_PATH.test(text) && !cameRaw(text.charAt(2), site)) seen.add(codePointAt(text, 2));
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
