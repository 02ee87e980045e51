import { existsSync, readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import {
  createGate,
  defaultScreens,
  extendedRepairs,
  type GateOptions,
  narrowRepairs,
  strictScreens,
  type ToolSpec,
} from "../index.js";
import * as kit from "../kit.js";
import { toolsIn } from "./replay/definitions.js";
import { definitionsOf } from "./replay/formats/conversations.js";

export const HELP = `Usage: toolgate replay PATH... [options]

Says what the gate would have done with the tool calls in your logs. It runs nothing and sends nothing.
It reads Claude Code, Codex and pi sessions, ATIF trajectories, OpenTelemetry spans, and any provider's
requests and responses. A folder is searched for .jsonl, .json, .ndjson and .log files, also gzipped.

  --tools FILE      tool definitions as JSON: a request that your agent sent, or the result of
                    an MCP server's tools/list
  --repairs PRESET  extended (the default), narrow or none
  --screens PRESET  default, strict or none
  --show            list every finding, with the start of its arguments
  --json            print the counts and every finding as JSON
  --check           exit with 1 if a call was refused or lost, or if anything was not read
  -h, --help        show this

It exits with 2 after a mistake, or if it found no model turn.

Examples:
  toolgate replay ~/.claude/projects/my-app
  toolgate replay logs/ run.jsonl --tools tools.json
  toolgate replay logs/ --json --check > report.json`;

export interface Command {
  paths: string[];
  toolsFile: string | undefined;
  tools: [string, ToolSpec][];
  gateOptions: GateOptions;
  show: boolean;
  json: boolean;
  check: boolean;
}

const flag = { type: "boolean", default: false } as const;
const text = { type: "string" } as const;
const OPTIONS = {
  tools: text,
  repairs: text,
  screens: text,
  show: flag,
  json: flag,
  check: flag,
  help: { ...flag, short: "h" },
} as const;

/** What the arguments ask for, or nothing for help. A mistake throws an error that says what to do. */
export function commandOf(args: string[]): Command | undefined {
  const { values, positionals } = parse(args);
  const [name, ...paths] = positionals;
  if (values.help) return undefined;
  if (name !== "replay")
    throw new Error('The command is "toolgate replay PATH...". See "toolgate replay --help".');
  if (paths.length === 0) throw new Error('Give a log file or a folder. See "toolgate replay --help".');
  const { repairs = "extended", screens = "default" } = values;
  const gateOptions = {
    repairs: preset("repairs", repairs, { narrow: narrowRepairs, extended: extendedRepairs, none: [] }),
    screens: preset("screens", screens, { default: defaultScreens, strict: strictScreens, none: [] }),
  };
  const tools = values.tools === undefined ? [] : toolsFrom(values.tools);
  const missing = paths.find((path) => !existsSync(path));
  if (missing !== undefined) throw new Error(`There is no file or folder ${missing}.`);
  return {
    paths,
    toolsFile: values.tools,
    tools,
    gateOptions,
    show: values.show,
    json: values.json,
    check: values.check,
  };
}

function parse(
  args: string[],
): ReturnType<typeof parseArgs<{ options: typeof OPTIONS; allowPositionals: true }>> {
  try {
    return parseArgs({ args, options: OPTIONS, allowPositionals: true });
  } catch (error) {
    throw new Error(`${(error as Error).message.split(/\.\s/)[0]}. See "toolgate replay --help".`);
  }
}

function preset<Value>(option: string, name: string, presets: Record<string, Value>): Value {
  if (!Object.hasOwn(presets, name))
    throw new Error(`--${option} takes ${Object.keys(presets).join(", ")}, not "${name}".`);
  return presets[name] as Value;
}

function toolsFrom(file: string): [string, ToolSpec][] {
  try {
    const parsed: unknown = JSON.parse(new TextDecoder().decode(readFileSync(file)));
    const tools = toolsIn(definitionsOf(kit.fieldsOf(kit.fieldsOf(parsed).result ?? parsed)) ?? parsed);
    if (tools.length === 0) throw new Error("it must hold an array of tool definitions, each with a name.");
    createGate(Object.fromEntries(tools));
    return tools;
  } catch (error) {
    const why =
      error instanceof SyntaxError
        ? "it is not JSON in UTF-8."
        : (error as Error).message.replace("toolgate: ", "");
    throw new Error(`--tools ${file}: ${why}`);
  }
}
