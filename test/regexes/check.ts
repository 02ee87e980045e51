// Fails if a regular expression of `src` can take more than linear time: `npm run test:regexes`.
//
// A polynomial pattern passes if a comment before it says "Input bounded by ...". An exponential one never does.
// A `new RegExp` that this script cannot see run needs a comment that says "Pattern comes from ...".
import { check } from "recheck";
import { regexSites } from "./collect.js";

async function faultOf({ source, flags }, comments) {
  const { status, complexity, error } = await check(source, flags, { timeout: 120_000 });
  if (status === "safe") return undefined;
  if (status === "unknown") return `could not be checked (${error.kind})`;
  if (complexity.type === "exponential") return "is exponential";
  return comments.includes("Input bounded by ") ? undefined : `is ${complexity.summary}, and has no bound`;
}

const sites = await regexSites();
let failed = 0;
for (const { place, patterns, comments } of sites) {
  const faults =
    patterns.length > 0 || comments.includes("Pattern comes from ") ? [] : ["was never composed"];
  for (const pattern of patterns) faults.push(await faultOf(pattern, comments));
  const fault = faults.find(Boolean);
  if (!fault) continue;
  failed++;
  console.error(`${place} ${fault}: ${patterns[0] ?? ""}`);
}
console.log(`regexes: ${sites.length - failed} passed, ${failed} failed`);
process.exit(failed === 0 ? 0 : 1);
