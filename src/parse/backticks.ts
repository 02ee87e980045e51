/** Where a backtick string ends, and whether it has a second reading. */
export interface BacktickEnd {
  end: number;
  isDoubtful: boolean;
}

// What follows a value: the closer, or a comma and the start of the next member.
const AFTER_MEMBER = /\s*(?:\}|,\s*(?:\}|(?:"[^"\n]{0,256}"|'[^'\n]{0,256}'|[\w$]{1,256})\s*:))/y;
const AFTER_ITEM = /\s*(?:\]|,\s*(?:[-\d"'`[\]{]|true|false|null|True|False|None))/y;
const KEY_BEFORE_NEXT_BACKTICK = /[^`]*?,\s*"[^"\n]{0,256}"\s*:/y;
// Is it an escape, or text? A template literal and a verbatim reading disagree.
const ESCAPE_OR_TEXT = /\\[nrt\\$`]/;
// After `split(` a backtick is more likely to open a literal than to close the string.
const EXPECTS_OPERAND = /[([]$|= $/;

const IN_TEMPLATE = -1;

/**
 * Finds the backtick that ends a string: the first one outside any nested template literal that the payload's
 * own structure follows. Gives nothing if the text ends first.
 */
export function closingBacktick(text: string, from: number, inArray: boolean): BacktickEnd | undefined {
  const follows = (pattern: RegExp, at: number): boolean => {
    pattern.lastIndex = at + 1;
    return pattern.test(text);
  };
  // Each level is a nested template literal, or a placeholder with the count of braces open outside it.
  const nesting: number[] = [];
  let braces = 0;
  let hasInner = false;
  let mayHaveEnded = false;
  for (let at = from; at < text.length; at++) {
    const character = text[at];
    if (character === "{") {
      if (text[at - 1] === "$") nesting.push(Math.max(0, braces));
      braces++;
    } else if (character === "}") {
      if (nesting.at(-1) === Math.max(0, --braces)) nesting.pop();
    } else if (character === "`") {
      const couldEnd = follows(inArray ? AFTER_ITEM : AFTER_MEMBER, at);
      if (couldEnd && nesting.length === 0) {
        const body = text.slice(from, at);
        const mayBeCut = (hasInner && braces !== 0) || EXPECTS_OPERAND.test(body.slice(-2));
        return { end: at, isDoubtful: mayBeCut || mayHaveEnded || ESCAPE_OR_TEXT.test(body) };
      }
      // After a lone backtick or `${`, the real end looks nested, and the values after it would be swallowed.
      // Only inside the braces of the string's own code is there another explanation for what follows.
      mayHaveEnded ||= couldEnd && (inArray || braces <= 0 || follows(KEY_BEFORE_NEXT_BACKTICK, at));
      hasInner = true;
      if (nesting.at(-1) === IN_TEMPLATE) nesting.pop();
      else nesting.push(IN_TEMPLATE);
    }
  }
  return undefined;
}
