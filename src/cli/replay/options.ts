import { existsSync, readFileSync } from "node:fs";
import { createGate, type GateOptions, type ToolSpec } from "../../index.js";
import * as kit from "../../kit.js";
import { FLAG, gateOptionsOf, parse, SHARED_OPTIONS, TEXT } from "../options.js";
import { toolsIn } from "./definitions.js";
import { definitionsOf } from "./formats/conversations.js";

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

export interface ReplayOptions {
  paths: string[];
  toolsFile: string | undefined;
  tools: [string, ToolSpec][];
  gateOptions: GateOptions;
  show: boolean;
  json: boolean;
  check: boolean;
}

const OPTIONS = { ...SHARED_OPTIONS, tools: TEXT, show: FLAG, json: FLAG, check: FLAG };

/** What the arguments ask for, or nothing for help. A mistake throws an error that says what to do. */
export function replayOptions(args: string[]): ReplayOptions | undefined {
  const { values, positionals: paths } = parse("replay", args, OPTIONS);
  if (values.help) return undefined;
  if (paths.length === 0) throw new Error('Give a log file or a folder. See "toolgate replay --help".');
  const gateOptions = gateOptionsOf(values);
  const tools = values.tools === undefined ? [] : toolsFrom(values.tools);
  const missing = paths.find((path) => !existsSync(path));
  if (missing !== undefined) throw new Error(`There is no file or folder ${missing}.`);
  const { show, json, check } = values;
  return { paths, toolsFile: values.tools, tools, gateOptions, show, json, check };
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
