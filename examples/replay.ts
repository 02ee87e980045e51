// What the gate would have done with logged traffic. It runs nothing.
//
//   npm run replay -- FILE [--extended] [--strict-screens] [--show]
//
// FILE is JSON Lines of { model, tools, messages }, in Chat Completions form.
import { createReadStream } from "node:fs";
import { resolve } from "node:path";
import { createInterface } from "node:readline";
import { parseArgs } from "node:util";
import {
  createGate,
  extendedRepairs,
  type GateOptions,
  type Round,
  type SyncGate,
  strictScreens,
  type ToolSpec,
  type Turn,
} from "toolgate";
import { chat } from "toolgate/openai";
import { Tally } from "./tally.js";
import { brief } from "./terminal.js";

const USAGE = `Usage: npm run replay -- FILE [--extended] [--strict-screens] [--show]
  --extended        allow extendedRepairs
  --strict-screens  use strictScreens
  --show            print each call that is repaired or refused, with its argument text`;
const PROGRESS_EVERY_MS = 2000;
const MOST_GATES = 100;

interface Definition {
  name?: string;
  parameters?: object;
}

interface Conversation {
  model?: unknown;
  tools?: ({ function?: Definition; custom?: Definition } | null)[];
  messages: ({ role?: unknown; finish_reason?: unknown } | null)[];
}

const gates = new Map<string, SyncGate>();

/** Most lines of a log have the same tools, and compiling them is the slow part. */
function gateFor(tools: NonNullable<Conversation["tools"]>, options: GateOptions): SyncGate {
  const key = JSON.stringify(tools);
  const specs = tools.flatMap((tool): [string, ToolSpec][] => {
    if (tool?.custom?.name) return [[tool.custom.name, { text: true }]];
    if (!tool?.function?.name) return [];
    const { name, parameters } = tool.function;
    return [[name, { schema: { type: "object", ...parameters } }]];
  });
  const gate = gates.get(key) ?? createGate(Object.fromEntries(specs), options);
  if (gates.size >= MOST_GATES) gates.clear();
  gates.set(key, gate);
  return gate;
}

function conversationIn(line: string): Conversation {
  let parsed: Conversation | null;
  try {
    parsed = JSON.parse(line);
  } catch {
    // The parser's own message quotes the line.
    throw new Error("it is not JSON");
  }
  if (!Array.isArray(parsed?.messages)) throw new Error('it has no array of "messages"');
  if (!Array.isArray(parsed.tools ?? [])) throw new Error('its "tools" is not an array');
  return parsed;
}

/** Each turn is judged alone, since the logged model never saw the gate's feedback. */
function roundsOf({ tools, messages }: Conversation, options: GateOptions): [Turn, Round][] {
  const gate = gateFor(tools ?? [], options);
  return messages.flatMap((message): [Turn, Round][] => {
    if (message?.role !== "assistant") return [];
    const choice = { message, finish_reason: message.finish_reason };
    const turn = chat.read({ choices: [choice] });
    return [[turn, gate.checkRoundSync(turn, { failedRounds: 0 })]];
  });
}

function show(lineNumber: number, turn: Turn, round: Round): void {
  if (round.action === "retry" && round.code)
    console.log(`line ${lineNumber}: ${round.code}: ${brief(turn.text?.slice(-140))}`);
  for (const [index, verdict] of round.calls.entries()) {
    const why =
      verdict.action === "refuse" ? verdict.error.code : verdict.repairs.map(({ kind }) => kind).join(", ");
    if (why)
      console.log(
        `line ${lineNumber}: ${why}: ${brief(verdict.name)} ${brief(turn.calls[index]?.arguments)}`,
      );
  }
}

async function replay(file: string, options: GateOptions, showsText: boolean): Promise<void> {
  const input = createReadStream(file);
  const tally = new Tally();
  let [lineNumber, badLines, lastProgress] = [0, 0, Date.now()];
  for await (const line of createInterface({ input, crlfDelay: Infinity })) {
    lineNumber++;
    if (Date.now() - lastProgress >= PROGRESS_EVERY_MS) {
      console.error(`${lineNumber} lines, ${Math.round(input.bytesRead / 1e6)} MB so far`);
      lastProgress = Date.now();
    }
    if (line.trim() === "") continue;
    try {
      const conversation = conversationIn(line.trim());
      for (const [turn, round] of roundsOf(conversation, options)) {
        tally.add(brief(conversation.model ?? "(no model)"), round);
        if (showsText) show(lineNumber, turn, round);
      }
    } catch (error) {
      badLines++;
      console.error(`Line ${lineNumber} is left out: ${brief((error as Error).message)}`);
    }
  }
  console.log(`${tally.report()}\n\n${lineNumber} lines read, ${badLines} left out.`);
}

try {
  const flag = { type: "boolean" } as const;
  const { values, positionals } = parseArgs({
    options: { extended: flag, "strict-screens": flag, show: flag },
    allowPositionals: true,
  });
  const [file, ...others] = positionals;
  if (!file || others.length > 0) throw new Error("Give one file.");
  const options = {
    repairs: values.extended ? extendedRepairs : undefined,
    screens: values["strict-screens"] ? strictScreens : undefined,
  };
  // npm runs a script in the project's folder, and says here where it was called from.
  await replay(resolve(process.env.INIT_CWD ?? "", file), options, values.show === true);
} catch (error) {
  console.error(`${(error as Error).message}\n${USAGE}`);
  process.exitCode = 2;
}
