import type { Category, Code } from "./codes.js";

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
  | "empty-key"
  | "one-item-list"
  | "tool-name"
  | "doubtful-escape"
  | "guessed";

/** One change that the gate made, and where. */
export interface Repair {
  kind: RepairKind;
  path: Path;
}

/** One thing that is wrong with the arguments. It may hold argument text, so take care when logging it. */
export interface Issue {
  path: Path;
  message: string;
  /** A stable name for the kind of issue. */
  code: Code;
}

/** A refusal that is safe to log: it holds no argument text. */
export interface CallError {
  category: Category;
  /** A stable name for the cause, finer than the category. Releases may add codes. */
  code: Code;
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
  /** The wire shows that this call never ended, so it is `truncated` however well it parses. */
  unfinished?: boolean | undefined;
}

/** How the model's turn ended. */
export interface Finish {
  /** The provider's own word. `null`: a stream ended without one. `undefined`: not known. */
  finishReason?: string | null | undefined;
  /** The provider's word, where `finishReason` is a framework's translation of it. It may show a cut. */
  rawFinishReason?: string | undefined;
  /** Every reason of a stream that gave several, each with the number of calls that had started by then. */
  finishReasons?: readonly { reason: string; callCount: number }[] | undefined;
  outputTokens?: number | undefined;
  /** The part of `outputTokens` that was reasoning, which some servers leave out of the cap. */
  reasoningTokens?: number | undefined;
  /** `outputTokens` is a sum over several answers or steps, each of which had the whole cap. */
  isCountSummed?: boolean | undefined;
  /** The request's cap. A turn that ended at it was cut, whatever its reason says. */
  maxOutputTokens?: number | undefined;
}

/** The calls of one model turn, and how it ended. */
export interface Turn extends Finish {
  calls: readonly ToolCall[];
  /** The model's reply, where a lost call may have been written. `""`: it gave none. `undefined`: not known. */
  text?: string | undefined;
  reasoning?: string | undefined;
  /** It holds reasoning that cannot be read, such as an encrypted block. */
  hasHiddenReasoning?: boolean | undefined;
  /** It holds something besides text, reasoning and calls, such as audio, an image or a refusal. */
  hasOtherOutput?: boolean | undefined;
  /** The request's tool choice, in its API's own form. A call that it forbids is refused. */
  toolChoice?: string | object | undefined;
  /** The tools that the request offered, if it left some out. A call to any other is refused. */
  offeredTools?: readonly string[] | undefined;
  /** The source of a pattern for the names that the API takes, if other tools were advertised under stand-ins. */
  namePattern?: string | undefined;
  /** Something has already acted on the names as they were sent, so no other spelling finds a tool. */
  needsExactNames?: boolean | undefined;
  /** Calls that are not for the gate, such as a provider's built-ins. With one, no call was lost. */
  otherCalls?: readonly unknown[] | undefined;
  /** The caller aborted the stream. That is no failure of the model's, and nothing runs. */
  cancelled?: boolean | undefined;
  /** Reading stopped because the round was already lost. */
  stoppedEarly?: boolean | undefined;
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
  /** White space in a row outside strings, only while `readStream` has the gate. Default 4,096. */
  whitespace: number;
}

interface Common {
  id?: string;
  name: string;
  /** The name that the model knows the tool by, where the API rejects the tool's own. */
  shownName?: string;
  /** A screen flagged a value, and the model confirmed it. */
  confirmed?: true;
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
  /** If a screen refused the call and may be answered: the same call runs with this as its `_confirm` argument. */
  confirmToken?: string;
}

/** The call was fine, but must not run because another call of its round was refused. */
export interface Skip extends Common {
  action: "skip";
  feedback: string;
  /** If the call had been confirmed: the `_confirm` argument that it needs when it is sent again. */
  confirmToken?: string;
}

/** The gate's decision on one call. */
export type Verdict<Call extends Run = Run> = Call | Refuse | Skip;

/**
 * The gate's decision on one turn. Pass `failedRounds` back with the next turn. A round that failed with no call
 * to refuse says why in `code`. A `notice` is for the person: it says why the run stopped, or why an answer is incomplete.
 */
export type Round<Call extends Run = Run> = { failedRounds: number } & (
  | { action: "run"; calls: Call[]; notice?: undefined }
  | { action: "retry"; calls: (Call | Refuse | Skip)[]; feedback?: string; notice?: undefined; code?: Code }
  | { action: "stop"; calls: (Refuse | Skip)[]; notice: string; code?: Code }
  | { action: "done"; calls: []; complete: boolean; notice?: string; code?: Code }
);

/** What became of one call. `ok` says whether its handler ran and returned. */
export type Result<Call extends Run = Run> =
  | {
      call: Call;
      ok: true;
      /** What the handler returned. */
      output: unknown;
      error?: undefined;
      /** The output is `content(blocks)`. It is said here so that it survives JSON, and no output can claim it. */
      isContent?: true;
    }
  | {
      call: Call | Refuse | Skip;
      ok: false;
      /** Text for the model. */
      output: string;
      /** What the handler or `approve` threw, or the reason for an abort. */
      error?: unknown;
      isContent?: undefined;
    };

/** The name of a built-in screen, which is also the `code` of its refusals. */
export type ScreenName =
  | "leaked-markup"
  | "garbled-text"
  | "double-escaped"
  | "autolink"
  | "over-escaped"
  | "placeholder"
  | "stringified-branch";

/** Looks at each string of a call for damage. A function gives the reason for refusing it, or nothing. */
export type Screen =
  ScreenName | ((text: string, at: { toolName: string; path: Path }) => string | undefined);

/** The application's own mending. It gets a copy of the parsed arguments, and gives the object to check. */
export type Prepare = (args: Record<string, unknown>, at: { toolName: string }) => object;
