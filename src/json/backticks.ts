// A string in backticks is taken verbatim, so it has no escape for a backtick. What follows one shows the end.
import { GARBLED_ESCAPE } from "./escapes.js";
import { matchesAt } from "./tokens.js";

/** The start of a key in double quotes, the same in single quotes, and a bare key. */
const DOUBLE_KEY = '"[^"\\n]{0,256}';
const SINGLE_KEY = "'[^'\\n]{0,256}";
const BARE_KEY = "[\\w$]{1,256}";
// What follows a value: the closer, or a comma and the start of the next member.
const AFTER_MEMBER = /* @__PURE__ */ new RegExp(
  `\\s*(?:\\}|,\\s*(?:\\}|(?:${DOUBLE_KEY}"|${SINGLE_KEY}'|${BARE_KEY})\\s*:))`,
  "y",
);
const AFTER_ITEM = /\s*(?:\]|,\s*(?:[-\d"'`[\]{]|true|false|null|True|False|None))/y;
// The text runs out before those can tell.
const KEY_SO_FAR = `${DOUBLE_KEY}(?:"\\s*)?|${SINGLE_KEY}(?:'\\s*)?|${BARE_KEY}\\s*`;
const UNDECIDED = /* @__PURE__ */ new RegExp(`\\s*(?:,\\s*(?:${KEY_SO_FAR})?)?$`, "y");
const KEY_BEFORE_NEXT_BACKTICK = /[^`]*?,\s*"[^"\n]{0,256}"\s*:/y;
// A template literal takes these for escapes, and a verbatim reading for text.
const ESCAPE_OR_TEXT = /\\[nrt\\$`]/;
const BARE_QUOTE = /(?<!\\)"/;
// After `split(` a backtick is more likely to open a literal than to close the string.
const EXPECTS_OPERAND = /[([]$|= $/;

const IN_TEMPLATE = -1;

/** Follows the template literals that are nested in one backtick string. */
export class BacktickString {
  /** Each level is a nested template literal, or a placeholder with the count of braces open outside it. */
  private readonly nesting: number[] = [];
  private braces = 0;
  private followsDollar = false;
  private readonly afterValue: RegExp;
  private readonly isInArray: boolean;

  constructor(isInArray: boolean) {
    this.isInArray = isInArray;
    this.afterValue = isInArray ? AFTER_ITEM : AFTER_MEMBER;
  }

  /**
   * Reads on to the first backtick, outside any nested literal, that the payload's own structure follows.
   * If it is not `closed`, `end` is as far as the text is sure to be inside the string.
   */
  read(text: string, from: number, isLastPiece: boolean): { end: number; closed: boolean } {
    for (let at = from; at < text.length; at++) {
      if (text[at] === "`" && this.nesting.length === 0) {
        if (matchesAt(this.afterValue, text, at + 1)) return { end: at, closed: true };
        if (!isLastPiece && matchesAt(UNDECIDED, text, at + 1)) return { end: at, closed: false };
      }
      this.step(text[at]);
    }
    return { end: text.length, closed: false };
  }

  /** Whether a whole string, read from its start, has a second reading. */
  isDoubtful(body: string): boolean {
    if (ESCAPE_OR_TEXT.test(body) || GARBLED_ESCAPE.test(body)) return true;
    if (EXPECTS_OPERAND.test(body.slice(-2))) return true;
    // Code that escapes a quote has a bare one around it. If none is bare, they were escaped for JSON.
    if (body.includes('"') && !BARE_QUOTE.test(body)) return true;
    const text = `${body}\``;
    for (let at = 0; at < body.length; at++) {
      // A key that lacks its closing quote, as in `x`,"b:`y`, would be swallowed with its value.
      if (text[at] === "`" && matchesAt(UNDECIDED, text, at + 1)) return true;
      // After a lone backtick or `${`, the real end looks nested, and the values after it would be swallowed.
      // Only inside the braces of the string's own code is there another explanation for what follows.
      const couldEnd = text[at] === "`" && matchesAt(this.afterValue, text, at + 1);
      if (
        couldEnd &&
        (this.isInArray || this.braces <= 0 || matchesAt(KEY_BEFORE_NEXT_BACKTICK, text, at + 1))
      )
        return true;
      this.step(text[at]);
    }
    const stopsInsideCode = this.braces !== 0 && body.includes("`");
    return stopsInsideCode;
  }

  private step(character: string | undefined): void {
    const nesting = this.nesting;
    if (character === "{") {
      if (this.followsDollar) nesting.push(Math.max(0, this.braces));
      this.braces++;
    } else if (character === "}") {
      if (nesting.at(-1) === Math.max(0, --this.braces)) nesting.pop();
    } else if (character === "`") {
      if (nesting.at(-1) === IN_TEMPLATE) nesting.pop();
      else nesting.push(IN_TEMPLATE);
    }
    this.followsDollar = character === "$";
  }
}
