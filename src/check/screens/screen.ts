import { type Problem, problem } from "../../json/problem.js";
import { isContainer, type JsonObject, owns } from "../../json/value.js";
import type { Path, Screen, ScreenName } from "../../types.js";
import type { Policy } from "../policy.js";
import { isDoubleEscaped, isOverEscaped } from "./escaping.js";
import { isGarbled } from "./garbled-text.js";
import { hasLeakedMarkup } from "./leaked-markup.js";
import type { Site } from "./site.js";
import { isAutolink, isPlaceholder, isStringifiedBranch } from "./stand-ins.js";

/** The screens that are on by default. None refuses ordinary source files. */
export const defaultScreens: readonly ScreenName[] = /* @__PURE__ */ Object.freeze([
  "leaked-markup",
  "garbled-text",
  "double-escaped",
  "autolink",
]);

/** `defaultScreens`, and three that also refuse some values that are right. */
export const strictScreens: readonly ScreenName[] = /* @__PURE__ */ Object.freeze([
  ...defaultScreens,
  "over-escaped",
  "placeholder",
  "stringified-branch",
]);

const BUILT_IN: Record<ScreenName, (text: string, site: Site) => boolean> = {
  "leaked-markup": hasLeakedMarkup,
  "garbled-text": isGarbled,
  "double-escaped": isDoubleEscaped,
  autolink: isAutolink,
  "over-escaped": isOverEscaped,
  placeholder: isPlaceholder,
  "stringified-branch": isStringifiedBranch,
};

// biome-ignore lint/suspicious/noControlCharactersInRegex: the default screens need one of these characters
const WORTH_A_LOOK = /[\x00-\x1f<=[\\]/;

/** The first damaged string of a value. `sent` is the call's arguments as they came. */
export function screen(
  value: JsonObject | string,
  sent: unknown,
  toolName: string,
  policy: Policy,
): Problem | undefined {
  const { screens, hasOnlyDefaultScreens } = policy;
  if (screens.length === 0 || (hasOnlyDefaultScreens && !isWorthALook(value))) return undefined;
  const site: Site = {
    root: value,
    sent,
    shape: policy.schema?.structure?.shape,
    path: [],
    cameRaw: new Map(),
  };
  return visit(value, site, (text) => firstObjection(text, site, screens, toolName));
}

/** Most calls end here, after one walk that allocates nothing. */
function isWorthALook(value: unknown): boolean {
  if (!isContainer(value)) return typeof value === "string" && WORTH_A_LOOK.test(value);
  if (Array.isArray(value)) return value.some(isWorthALook);
  for (const key in value) if (owns(value, key) && isWorthALook(value[key])) return true;
  return false;
}

function visit(value: unknown, site: Site, look: (text: string) => Problem | undefined): Problem | undefined {
  if (!isContainer(value)) return typeof value === "string" ? look(value) : undefined;
  for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
    site.path.push(key);
    const found = visit((value as JsonObject)[key], site, look);
    site.path.pop();
    if (found) return found;
  }
  return undefined;
}

function firstObjection(
  text: string,
  site: Site,
  screens: readonly Screen[],
  toolName: string,
): Problem | undefined {
  const path = (): Path => site.path.slice();
  for (const one of screens) {
    if (typeof one === "string") {
      if (BUILT_IN[one](text, site)) return problem(one, path());
    } else {
      const message = one(text, { toolName, path: path() });
      if (message !== undefined && message !== null && (message as unknown) !== false)
        return problem("custom-screen", path(), { message: String(message) });
    }
  }
  return undefined;
}
