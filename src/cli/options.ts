// What the arguments of all commands have in common.
import { type ParseArgsConfig, parseArgs } from "node:util";
import { defaultScreens, extendedRepairs, type GateOptions, narrowRepairs, strictScreens } from "../index.js";

export const FLAG = { type: "boolean", default: false } as const;
export const TEXT = { type: "string" } as const;
export const SHARED_OPTIONS = { repairs: TEXT, screens: TEXT, help: { ...FLAG, short: "h" } } as const;

export function parse<Options extends ParseArgsConfig["options"]>(
  command: string,
  args: string[],
  options: Options,
): ReturnType<typeof parseArgs<{ options: Options; allowPositionals: true }>> {
  try {
    return parseArgs({ args, options, allowPositionals: true });
  } catch (error) {
    throw new Error(`${(error as Error).message.split(/\.\s/)[0]}. See "toolgate ${command} --help".`);
  }
}

export function gateOptionsOf({ repairs = "extended", screens = "default" }): GateOptions {
  return {
    repairs: preset("repairs", repairs, { narrow: narrowRepairs, extended: extendedRepairs, none: [] }),
    screens: preset("screens", screens, { default: defaultScreens, strict: strictScreens, none: [] }),
  };
}

function preset<Value>(option: string, name: string, presets: Record<string, Value>): Value {
  if (!Object.hasOwn(presets, name))
    throw new Error(`--${option} takes ${Object.keys(presets).join(", ")}, not "${name}".`);
  return presets[name] as Value;
}
