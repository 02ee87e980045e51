// biome-ignore-all lint/suspicious/noControlCharactersInRegex: control characters are this screen's subject
import type { Site } from "./site.js";

/** Each sign of a miswritten escape, and what the text that was sent holds if it was no escape at all. */
const SIGNS: readonly { damage: RegExp; raw: RegExp }[] = [
  // A run of NULs, or one before the text.
  { damage: /\0\0|^\0[^\0]/, raw: /\0/ },
  // `\u00e9` written as `\u0000e9`. After a file's name, or in a list that ends with one, a NUL is a separator.
  { damage: /^(?!.*\0$).*?(?<![./][\w-]{1,64})\0[89a-f][\da-f]/is, raw: /\0/ },
  // Other halves of a `\u` escape, such as `\u0019` for `\u2019`. Terminals and record formats use few of these.
  {
    damage: /[\x0e-\x19][\da-f]|\w[\x13\x14\x18\x19]\w| [\x13\x14] |[\x02-\x06](?:\d[\da-f]|[a-f]\d)/i,
    raw: /[\x02-\x06\x0e-\x19]/,
  },
  // A word boundary, `\begin` or `\beta`. Not a run of backspaces, an erased character or overstruck text.
  { damage: /(?<![\x08_]|\x08 )\x08(?!\x08| \x08)(?<!^\x08(?=$))(?!(?<=(.)\x08)\1)/, raw: /\x08/ },
  // `\frac`, `\forall`. A page break has its own line.
  { damage: /\f[a-z]/, raw: /\f/ },
  // LaTeX commands that leave no word when their first letter is gone, and short ones inside a formula.
  {
    damage:
      /\t(?:imes|heta|herefore|riangle[a-z]*|(?:ext[a-z]{0,6}|ilde|frac)(?=\{))(?![a-zA-Z])|\$(?:[^$\n\t]{0,80}[ =(^_{])?\t(?:au|an|op?)(?![a-zA-Z])[^$\n]{0,80}\$(?![({\w])/,
    raw: /\t[a-z]/,
  },
  { damage: /\r(?:ight(?:arrow)?|ho|angle)(?![a-zA-Z])/, raw: /\r[a-z]/ },
  // A whole value that is `C:\temp\new` with its backslashes gone.
  { damage: /^[C-Hc-h]:[\t\r][a-z][\w.\t\r\n-]{0,256}$(?<!\s)/, raw: /:[\t\r][a-z]/ },
];

// Those that some sign needs. A line feed is in none.
const CONTROL = /[\0-\t\v-\x19]/;

/** Control characters that only a miswritten escape explains. Those that came raw were never escapes. */
export function isGarbled(text: string, site: Site): boolean {
  return CONTROL.test(text) && SIGNS.some(({ damage, raw }) => damage.test(text) && !cameRaw(raw, site));
}

function cameRaw(raw: RegExp, { sent, cameRaw: known }: Site): boolean {
  const answer = known.get(raw) ?? (typeof sent === "string" && raw.test(sent));
  known.set(raw, answer);
  return answer;
}
