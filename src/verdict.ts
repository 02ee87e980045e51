/** The keys and indices that lead to a value inside the arguments. */
export type Path = (string | number)[];

/** A way in which the gate may change what the model sent. */
export type RepairKind =
  | "control-character"
  | "invalid-escape"
  | "backtick-string"
  | "trailing-comma"
  | "code-fence"
  | "double-encoded"
  | "stringified-json"
  | "single-value"
  | "alias"
  | "python-literal"
  | "bare-key"
  | "stream-artifact"
  | "windows-path"
  | "stringified-scalar"
  | "number-to-string"
  | "null-optional"
  | "enum-case"
  | "key-case"
  | "wrapper"
  | "tool-name"
  | "doubtful-escape"
  | "guessed";

/** One change that the gate made, and where. */
export interface Repair {
  kind: RepairKind;
  path: Path;
}

/** Why a call was refused. */
export type Category =
  | "truncated"
  | "interrupted"
  | "syntax"
  | "ambiguous"
  | "not-object"
  | "unsafe-key"
  | "imprecise-number"
  | "too-large"
  | "unknown-tool"
  | "schema";

/** One thing that is wrong with the arguments. It may hold argument text, so take care when logging it. */
export interface Issue {
  path: Path;
  message: string;
}

/** A refusal that is safe to log: it holds no argument text. */
export interface CallError {
  category: Category;
  /** Fixed wording for the category. */
  message: string;
  /** An unknown name is cut to 64 safe characters. */
  toolName: string;
  /** Characters of argument text. Parsed input counts as its JSON text, or 0 if that is past a limit. */
  argumentLength: number;
  finishReason?: string | null;
  /** The offset of the fault in the argument text. */
  position?: number;
}

/** A call as the model sent it. */
export interface ToolCall {
  id?: string | undefined;
  name: string;
  /** With a namespace, the call names the tool `namespace.name`. */
  namespace?: string | undefined;
  /** Text, or a value that the provider has parsed. */
  arguments?: unknown;
}

/** How the model's turn ended. */
export interface Finish {
  /** The provider's own word. `null`: a stream ended without one. `undefined`: not known. */
  finishReason?: string | null | undefined;
  outputTokens?: number | undefined;
  /** The request's cap. A turn that reached it was cut, whatever its reason says. */
  maxOutputTokens?: number | undefined;
}

/** The calls of one model turn, and how it ended. */
export interface Turn extends Finish {
  calls: readonly ToolCall[];
}

/** Bounds on what the gate reads. Beyond one, a call is `too-large`. */
export interface Limits {
  /** Characters of argument text, or of all keys and strings in parsed input. Default 16 Mi. */
  length: number;
  /** Levels of nesting, counting the outermost object. Default 128. */
  depth: number;
  /** Values in one call, counting objects and arrays. Default 100,000. */
  values: number;
  /** Calls in one round. Default 1,024. */
  calls: number;
}

interface Common {
  id?: string;
  name: string;
  /** Every kind that applied, in at most 100 entries. */
  repairs: Repair[];
  /** What to store in the conversation: the arguments as read and coerced, or `{}` if unreadable. */
  replay: Record<string, unknown>;
}

/** The call may run, with `args`. */
export interface Run<Name extends string = string, Args = unknown> extends Common {
  action: "run";
  name: Name;
  /** The schema's output. */
  args: Args;
}

/** The call must not run. Send `feedback` to the model as its result. */
export interface Refuse extends Common {
  action: "refuse";
  error: CallError;
  issues: Issue[];
  feedback: string;
}

/** The call was fine, but must not run because another call of its round was refused. */
export interface Skip extends Common {
  action: "skip";
  feedback: string;
}

/** The gate's decision on one call. */
export type Verdict<Call extends Run = Run> = Call | Refuse | Skip;

/** The gate's decision on one turn. Pass `failedRounds` back with the next turn. */
export type Round<Call extends Run = Run> = { failedRounds: number } & (
  | { action: "run"; calls: Call[] }
  | { action: "retry"; calls: (Call | Refuse | Skip)[]; feedback?: string }
  | { action: "stop"; calls: (Refuse | Skip)[]; notice: string }
  | { action: "done"; calls: []; complete: boolean }
);

/** What became of one call. */
export interface Result<Call extends Run = Run> {
  call: Call | Refuse | Skip;
  ok: boolean;
  /** What the handler returned or, when `ok` is false, text for the model. */
  output: unknown;
  /** What the handler or `approve` threw, or the reason for an abort. */
  error?: unknown;
}
