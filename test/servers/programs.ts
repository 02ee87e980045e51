import { existsSync } from "node:fs";
import { join } from "node:path";
import { root } from "../support/snippets.js";

const VARIABLES = { "llama-server": "LLAMA_SERVER", ollama: "OLLAMA", python: "PYTHON_WITH_OPENAI" };

/** A program's executable: the one that its variable names, or the one that `install.sh` put in `.servers`. */
export function programPath(name) {
  const path = process.env[VARIABLES[name]] ?? join(root, ".servers", name, "bin", name);
  if (existsSync(path)) return path;
  throw new Error(`${name} is missing. Run test/servers/install.sh, or set ${VARIABLES[name]} to its path.`);
}
