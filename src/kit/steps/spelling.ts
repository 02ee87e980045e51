// TypeScript looks for unknown keys only where an object is written in place, so an SDK's types do not see a typo in a
// request that a function gives. Servers add keys of their own, so only one that is a slip away from a known key is an error.

/** Short keys are left out, since `top_k` is no slip for `top_p`. */
type KnownKey =
  | "max_tokens"
  | "max_completion_tokens"
  | "max_output_tokens"
  | "maxOutputTokens"
  | "maxTokens"
  | "num_predict"
  | "tool_choice"
  | "toolChoice"
  | "toolConfig"
  | "parallel_tool_calls"
  | "previous_response_id"
  | "previous_interaction_id"
  | "conversation"
  | "instructions"
  | "systemInstruction"
  | "system_instruction"
  | "temperature"
  | "reasoning"
  | "reasoning_effort"
  | "response_format"
  | "stop_sequences"
  | "stopSequences"
  | "stream_options"
  | "thinking"
  | "thinkingConfig"
  | Settings;

/** Gemini, Converse and Ollama keep their settings in an object. */
type Settings = "config" | "generation_config" | "inferenceConfig" | "options";

/** A word, and each word that lacks one of its letters. */
type Shortened<Word, Before extends string = ""> = Word extends `${infer Letter}${infer Rest}`
  ? `${Before}${Rest}` | Shortened<Rest, `${Before}${Letter}`>
  : Before;

type IsSlip<Key> = Key extends KnownKey
  ? false
  : [Shortened<Key> & Shortened<KnownKey>] extends [never]
    ? false
    : true;

/** What a request must be, so that none of its keys is misspelt. */
export type SpeltRight<Request> = {
  [Key in keyof Request]: IsSlip<Key> extends true
    ? { "toolgate: this key is misspelt": Key }
    : [Key, Request[Key]] extends [Settings, object]
      ? SpeltRight<Request[Key]>
      : unknown;
};
