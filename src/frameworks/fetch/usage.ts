import * as kit from "../../kit.js";
import { addedUsage } from "../shared/usage.js";

/** The counts that describe the prompt, such as `prompt_tokens_details` or `cache_read_input_tokens`. */
const OF_THE_PROMPT = /prompt|input|cache/;

/** A completion or a chunk with this usage, or with none. */
export function withUsage(completion: kit.Fields, usage: kit.Fields | undefined): kit.Fields {
  const groq = kit.fieldsOf(completion.x_groq);
  return { ...completion, usage, ...(groq.usage ? { x_groq: { ...groq, usage } } : {}) };
}

/**
 * The usage after a retry. Agents read it as the size of their context, so it describes the conversation that the
 * client holds: the first attempt's prompt and the last one's completion. `all_attempts` has the sums.
 */
export function usageOfAttempts(attempts: readonly kit.Fields[]): kit.Fields | undefined {
  const [first, last] = [attempts[0], attempts.at(-1)];
  if (!first || !last) return undefined;
  const usage: kit.Fields = { ...last, all_attempts: attempts.reduce(addedUsage) };
  for (const key of Object.keys({ ...last, ...first })) if (OF_THE_PROMPT.test(key)) usage[key] = first[key];
  const growth = Number(last.prompt_tokens) - Number(first.prompt_tokens);
  if (growth && typeof last.total_tokens === "number") usage.total_tokens = last.total_tokens - growth;
  return usage;
}
