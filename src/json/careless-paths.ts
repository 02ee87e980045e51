// The signs of a path or a command's name in a careless string. Each pattern runs on the decoded value, and its
// examples are as the model wrote them.

/** The start of a path. Takes `C:`, `%TEMP%`, `$env:TEMP`, `..` and `~`, but not `else:`. */
export const ROOT = String.raw`(?:\b[c-hC-H]:|%\w{1,32}%|\$env:\w{1,32}|(?:^|[ "'=])(?:\.\.?|~))`;

/** Takes `\Users`, `\alpha` and `\a.txt`, but not `\d+`. */
const NAME = /\\(?:[a-z]{3}|\w\.[a-z]{2})/i;

/** Whether a backslash stands before a name. Another name may then have lost its first letter to an escape. */
export function holdsName(value: string): boolean {
  return NAME.test(value);
}

const DECODED_PATHS = [
  // A root and a folder. Takes `C:\temp`, but not `C:\n  next`.
  new RegExp(String.raw`(?:${ROOT}|^[a-z]:)[\b\f\n\r\t](?:[\w.]|$)`),
  // A folder inside another. Takes `src\build` and `src\tests`, but not `name\tfirst and last`.
  /[\w)](?:[\b\f\r]\w|\t[\w.-]{1,64}(?:$|[\\\b\f\r\t]))/,
  // A file's path and nothing else. Takes `src\notes.md`, but not `one\ntwo`.
  /^[\w.]+\n[\w\n-]+\.\w{1,5}$/,
  // A share on a server. Takes `\\files\nvm`, but not `\\d\nnext`.
  /\\[\w.$-]{2,64}[\n\t]\w/,
];

/** Whether a value may be a path whose every backslash made a valid escape. */
export function readsAsPath(value: string): boolean {
  return DECODED_PATHS.some((path) => path.test(value));
}
