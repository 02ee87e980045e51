import { type Fields, fieldsOf } from "./fields.js";

/** Where a request has both, OpenAI reads the first. */
const NAMES = [
  ...["max_completion_tokens", "max_output_tokens", "max_tokens"],
  ...["maxOutputTokens", "maxTokens", "num_predict"],
];
/** Gemini, Converse and Ollama keep their settings in an object. */
const SETTINGS = ["config", "generationConfig", "generation_config", "inferenceConfig", "options"];

/** The most tokens that a request lets the model write, in any API's form. */
export function outputCapOf(request: Fields): number | undefined {
  return [request, ...SETTINGS.map((key) => fieldsOf(request[key]))]
    .flatMap((settings) => NAMES.map((name) => settings[name]))
    .find((cap) => typeof cap === "number");
}
