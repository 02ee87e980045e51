#!/usr/bin/env node
import { run } from "./command.js";

// npm runs a script in its project's folder, and says where it was called from.
const { npm_package_name, npm_lifecycle_event, INIT_CWD } = process.env;
if (npm_package_name === "toolgate" && npm_lifecycle_event === "replay" && INIT_CWD) process.chdir(INIT_CWD);

run(process.argv.slice(2), process).then((code) => {
  process.exitCode = code;
});
