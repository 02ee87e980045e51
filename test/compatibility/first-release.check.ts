// A program written against the first release, using each of its exports. It is compiled, and never edited to pass.
import { McpServer } from "@modelcontextprotocol/server";
import { Agent } from "@openai/agents-core";
import { generateText, type LanguageModel, stepCountIs, tool } from "ai";
import { createAgent } from "langchain";
import {
  type Approval,
  type ArgsOf,
  type CallError,
  type Category,
  type Content,
  coerceFirstStringArray,
  coerceToStringArray,
  content,
  createGate,
  extendedRepairs,
  type Fallback,
  type Finish,
  type Gate,
  type GateOptions,
  type Handler,
  type Handlers,
  type Issue,
  type Limits,
  looksTruncated,
  narrowRepairs,
  type ParseOptions,
  type ParseResult,
  type Path,
  parseArguments,
  type Refuse,
  type Repair,
  type RepairKind,
  type Result,
  type Round,
  type Run,
  type RunOf,
  type RunOptions,
  runRound,
  type Schema,
  type Skip,
  type StandardSchema,
  type ToolCall,
  ToolCallRefused,
  type ToolInfo,
  type ToolSpec,
  type Turn,
  type Verdict,
} from "toolgate";
import * as aiSdk from "toolgate/ai-sdk";
import * as anthropic from "toolgate/anthropic";
import * as bedrock from "toolgate/bedrock";
import * as google from "toolgate/gemini";
import * as langchain from "toolgate/langchain";
import { lenient } from "toolgate/lenient";
import * as mcp from "toolgate/mcp";
import * as local from "toolgate/ollama";
import * as openai from "toolgate/openai";
import * as agents from "toolgate/openai-agents";
import { z } from "zod";

// The closed unions: a member more or less is an error here.
export const categories: Record<Category, 0> = {
  truncated: 0,
  interrupted: 0,
  syntax: 0,
  ambiguous: 0,
  "not-object": 0,
  "unsafe-key": 0,
  "imprecise-number": 0,
  "too-large": 0,
  "unknown-tool": 0,
  schema: 0,
};
export const kinds: Record<RepairKind, 0> = {
  "control-character": 0,
  "invalid-escape": 0,
  "backtick-string": 0,
  "trailing-comma": 0,
  "code-fence": 0,
  "double-encoded": 0,
  "stringified-json": 0,
  "single-value": 0,
  alias: 0,
  "python-literal": 0,
  "bare-key": 0,
  "stream-artifact": 0,
  "windows-path": 0,
  "stringified-scalar": 0,
  "number-to-string": 0,
  "null-optional": 0,
  "enum-case": 0,
  "key-case": 0,
  wrapper: 0,
  "tool-name": 0,
  "doubtful-escape": 0,
  guessed: 0,
};
export const verdictActions: Record<Verdict["action"], 0> = { run: 0, refuse: 0, skip: 0 };
export const roundActions: Record<Round["action"], 0> = { run: 0, retry: 0, stop: 0, done: 0 };

// Values that a user builds, each with only the fields that it needed then.
const path: Path = ["edits", 0];
const repair: Repair = { kind: "alias", path };
const issue: Issue = { path, message: "" };
const error: CallError = { category: "schema", message: "", toolName: "read", argumentLength: 0 };
const common = { name: "read", repairs: [repair], replay: {} };
const run: Run = { ...common, action: "run", args: {} };
const refuse: Refuse = { ...common, action: "refuse", error, issues: [issue], feedback: "" };
const skip: Skip = { ...common, action: "skip", feedback: "" };
const verdicts: Verdict[] = [run, refuse, skip];
const ownRound: Round = { action: "retry", calls: verdicts, failedRounds: 1 };
const ownResults: Result[] = verdicts.map((call) => ({ call, ok: call.action === "run", output: [call] }));
export interface TimedResult extends Result {
  milliseconds: number;
}
const limits: Limits = { length: 1000, depth: 8, values: 100, calls: 4 };
const finish: Finish = { finishReason: null, outputTokens: 1, maxOutputTokens: 2 };
const call: ToolCall = { id: "1", namespace: "files", name: "read", arguments: "{}" };
const turn: Turn = { ...finish, calls: [call] };
const info: ToolInfo = { name: "read", description: "", jsonSchema: {}, advertise: false };
export const ownParse: ParseResult = { ok: false, error };
export const ownBlocks: Content<string> = { blocks: ["a"] };

const fallback: Fallback = lenient;
const options: GateOptions = {
  repairs: [...narrowRepairs, ...extendedRepairs],
  siblings: "run",
  maxFailedRounds: 2,
  unknownKeys: "schema",
  normalFinishReasons: ["eos"],
  limits,
  fallback,
  onInvalidTool: (name, cause) => console.log(name, cause.message),
};
const schema = z.object({ paths: z.array(z.string()) });
const standard: StandardSchema<{ paths: string[] }> = schema;
const plain: Schema = { type: "object" };
export const spec: ToolSpec = { schema: plain, jsonSchema: plain, description: "", advertise: false };
const tools = { read: { schema: standard, aliases: { path: "paths" } }, patch: { text: true } } as const;
type Call = RunOf<typeof tools>;

let gate = createGate(tools, options);
const typedGate: Gate<Call> = gate;
gate = createGate(tools);
export const ownGate: Gate<Call> = {
  tools: [info],
  check: (one, ending) => typedGate.check(one, ending),
  checkRound: (one, state) => typedGate.checkRound(one, state),
  guard: typedGate.guard,
};

const args: ArgsOf<typeof schema> = { paths: coerceFirstStringArray(coerceToStringArray("a"), "b") };
const anyHandler: Handler<Call> = (_, { call: { name }, signal }) => [name, signal?.aborted];
const handlers: Handlers<Call> = { read: ({ paths }) => content(paths).blocks, patch: (text) => text.trim() };
const approval: Approval = { deny: "No." };
const runOptions: RunOptions<Call> = { approve: () => approval, signal: AbortSignal.abort(), parallel: true };
const round: Round<Call> = await gate.checkRound(turn, { failedRounds: 0 });
const results: Result<Call>[] = await runRound(round, handlers, runOptions);
await runRound(round, anyHandler);
await gate
  .guard(
    "read",
    ({ paths }) => paths.length,
  )(args)
  .catch((thrown) => thrown instanceof ToolCallRefused && thrown.verdict.error.category);
export const thrown: Error = new ToolCallRefused(refuse);

const parseOptions: ParseOptions = { ...finish, toolName: "read", repairs: [], limits: { depth: 2 } };
const parsed: ParseResult = parseArguments("{}", parseOptions);
export const seen: unknown[] = [parsed.ok ? parsed.value : parsed.error.position, looksTruncated("{")];

const readOptions: openai.ReadOptions &
  anthropic.ReadOptions &
  google.ReadOptions &
  bedrock.ReadOptions &
  local.ReadOptions = { maxOutputTokens: null };
const streamOptions: openai.StreamOptions<object> &
  anthropic.StreamOptions<object> &
  google.StreamOptions<object> &
  bedrock.StreamOptions<object> &
  local.StreamOptions<object> = { ...readOptions, onEvent: (event: object) => event };
const stored: openai.ProviderTurn<object> &
  anthropic.ProviderTurn<object> &
  google.ProviderTurn<object> &
  bedrock.ProviderTurn<object> &
  local.ProviderTurn<object> = { calls: [call], message: {}, otherCalls: [], model: "", responseId: "" };

const { chat, responses } = openai;
const { gemini, interactions } = google;
for (const adapter of [
  chat,
  responses,
  anthropic.messages,
  gemini,
  interactions,
  bedrock.converse,
  local.ollama,
]) {
  adapter.tools(gate);
  adapter.tools({ tools: [info] });
}
chat.reply(stored, ownRound, ownResults);
chat.reply(chat.read({ choices: [{ message: {} }] }, readOptions), round, results);
chat.reply(await chat.readStream([], streamOptions), round, results);
responses.reply(responses.read({ output: [] }, readOptions), round, results);
responses.reply(await responses.readStream([], streamOptions), round, results);
anthropic.messages.reply(anthropic.messages.read({ content: [] }, readOptions), round, results);
anthropic.messages.reply(await anthropic.messages.readStream([], streamOptions), round, results);
gemini.reply(gemini.read({ candidates: [] }, readOptions), round, results);
gemini.reply(await gemini.readStream([], streamOptions), round, results);
interactions.reply(interactions.read({ steps: [] }, readOptions), round, results);
interactions.reply(await interactions.readStream([], streamOptions), round, results);
bedrock.converse.reply(bedrock.converse.read({ output: { message: {} } }, readOptions), round, results);
bedrock.converse.reply(await bedrock.converse.readStream([], streamOptions), round, results);
local.ollama.reply(local.ollama.read({ message: {} }, readOptions), round, results);
local.ollama.reply(await local.ollama.readStream([], streamOptions), round, results);

const entryOptions: aiSdk.FrameworkOptions &
  langchain.FrameworkOptions &
  agents.FrameworkOptions &
  mcp.FrameworkOptions = {
  ...options,
  aliases: { read: { path: "paths" } },
  onRound: ({ action }: Round, { model }: { model: string | undefined }) => [action, model],
};
declare const model: LanguageModel;
const sdkTools = { read: tool({ inputSchema: schema, execute: ({ paths }) => paths.length }) };
const settings: aiSdk.AiSdkSettings<typeof sdkTools> = { model, tools: sdkTools, stopWhen: stepCountIs(2) };
const gated: aiSdk.GatedAiSdkSettings<typeof sdkTools> = aiSdk.gateAiSdk(settings, entryOptions);
await generateText({ ...gated, prompt: "" });
createAgent({ model: "any", middleware: [langchain.gateMiddleware(entryOptions)] });
const agentOptions: agents.GateAgentOptions = { ...entryOptions, model: undefined };
export const agent: Agent = agents.gateAgent(new Agent({ name: "any" }), agentOptions);
export const server: McpServer = mcp.gateServer(new McpServer({ name: "any", version: "1" }), entryOptions);
createGate(mcp.mcpTools({ tools: [{ name: "read", description: "", inputSchema: plain }] }));
