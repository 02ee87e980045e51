import { execFileSync } from "node:child_process";
import { join } from "node:path";

/** The path of a Node 24. Node is not published on npm by its makers, so it comes from conda-forge, into `folder`. */
export function node24(folder) {
  if (process.env.NODE_24) return process.env.NODE_24;
  if (process.version.startsWith("v24.")) return process.execPath;
  const prefix = join(folder, "node24");
  try {
    execFileSync("micromamba", [
      "create",
      "--yes",
      "--prefix",
      prefix,
      "--override-channels",
      "-c",
      "conda-forge",
      "nodejs=24",
    ]);
  } catch (cause) {
    throw new Error("Install micromamba, or set NODE_24 to the path of a Node 24 executable.", { cause });
  }
  return join(prefix, "bin/node");
}
