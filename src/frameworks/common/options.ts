import type { GateOptions } from "../../gate/options.js";
import type { Round } from "../../verdict.js";

/** Options of every framework entry point: the gate's own, and two more. */
export interface FrameworkOptions extends GateOptions {
  /** For each tool, the top-level keys that models use by mistake: `{ read_file: { path: "paths" } }`. */
  aliases?: Readonly<Record<string, Readonly<Record<string, string>>>> | undefined;
  /** Gets each round before any of it runs, for logs and metrics. If it throws, nothing runs. */
  onRound?: ((round: Round, context: { model: string | undefined }) => unknown) | undefined;
}
