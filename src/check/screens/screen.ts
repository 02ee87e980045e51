import { requireSync } from "../../base/mistakes.js";
import { type Problem, problem } from "../../base/problem.js";
import type { Path, Screen, ScreenName } from "../../base/types.js";
import { isContainer, type JsonObject, owns } from "../../json/value.js";
import type { Policy } from "../policy.js";
import { isDoubleEscaped, isOverEscaped } from "./escaping.js";
import { findGarbled } from "./garbled-text.js";
import { findLeakedMarkup } from "./leaked-markup.js";
import type { Sign, Site } from "./site.js";
import { findPlaceholder, isAutolink, isNullAsText, isStringifiedBranch } from "./stand-ins.js";

/** The screens that are on by default. None refuses ordinary source files. */
export const defaultScreens: readonly ScreenName[] = /* @__PURE__ */ Object.freeze([
  "leaked-markup",
  "garbled-text",
  "double-escaped",
  "autolink",
  "stringified-branch",
]);

/** `defaultScreens`, and two that also refuse some values that are right. */
export const strictScreens: readonly ScreenName[] = /* @__PURE__ */ Object.freeze([
  ...defaultScreens,
  "over-escaped",
  "placeholder",
]);

/** Each gives what it saw, or only whether it saw something. */
const BUILT_IN: Record<ScreenName, (text: string, site: Site) => Sign | boolean | undefined> = {
  "leaked-markup": findLeakedMarkup,
  "garbled-text": findGarbled,
  "double-escaped": isDoubleEscaped,
  autolink: isAutolink,
  "over-escaped": isOverEscaped,
  placeholder: findPlaceholder,
  "stringified-branch": isStringifiedBranch,
};

// biome-ignore lint/suspicious/noControlCharactersInRegex: the default screens need one of these characters
const WORTH_A_LOOK = /[\x00-\x1f<=[\\{}\ud800-\udfff\ufffd]/;

/** What the screens have against each string of a value. `sent` is the call's arguments as they came. */
export function screen(
  value: JsonObject | string,
  sent: unknown,
  toolName: string,
  policy: Policy,
): readonly Problem[] {
  const { screens, hasOnlyDefaultScreens } = policy;
  if (screens.length === 0 || (hasOnlyDefaultScreens && !isWorthALook(value))) return NOTHING;
  const shape = policy.schema?.structure.shape;
  const site: Site = { root: value, sent, shape, path: [], cameRaw: new Map() };
  const problems: Problem[] = [];
  visit(value, site.path, (text) => {
    for (const one of screens) {
      const found =
        typeof one === "string" ? builtIn(one, text, site) : custom(one, text, site.path, toolName);
      if (found) problems.push(found);
    }
    return problems.at(-1)?.code === "custom-screen";
  });
  return problems;
}

const NOTHING: readonly Problem[] = [];

/** Most calls end here, after one walk that allocates nothing. */
function isWorthALook(value: unknown): boolean {
  if (!isContainer(value))
    return typeof value === "string" && (WORTH_A_LOOK.test(value) || isNullAsText(value));
  if (Array.isArray(value)) return value.some(isWorthALook);
  for (const key in value) if (owns(value, key) && isWorthALook(value[key])) return true;
  return false;
}

/** Shows each string to `look`, with `path` leading to it, until that gives true. */
function visit(value: unknown, path: Path, look: (text: string) => boolean): boolean {
  if (!isContainer(value)) return typeof value === "string" && look(value);
  for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
    path.push(key);
    if (visit((value as JsonObject)[key], path, look)) return true;
    path.pop();
  }
  return false;
}

function builtIn(name: ScreenName, text: string, site: Site): Problem | undefined {
  const sign = BUILT_IN[name](text, site);
  return sign ? problem(name, [...site.path], sign === true ? undefined : sign) : undefined;
}

function custom(
  own: Exclude<Screen, string>,
  text: string,
  path: Path,
  toolName: string,
): Problem | undefined {
  const said: unknown = own(text, { toolName, path: [...path] });
  requireSync(said, "a screen");
  const passed = said === undefined || said === null || said === false;
  return passed ? undefined : problem("custom-screen", [...path], { message: String(said) });
}
