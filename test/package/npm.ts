import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { root } from "../support/snippets.js";

export const run = (cwd, command, ...args) =>
  execFileSync(command, args, { cwd, encoding: "utf8", stdio: "pipe" });

export const install = (cwd, ...what) =>
  run(cwd, "npm", "install", "--no-audit", "--no-fund", "--prefer-offline", ...what);

/** Packs the project, and gives the tarball's path. */
export const packInto = (folder) =>
  join(folder, run(root, "npm", "pack", "--silent", "--pack-destination", folder).trim());
