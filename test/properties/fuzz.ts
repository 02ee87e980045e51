// Runs the properties with fresh seeds: `npm run fuzz -- [minutes]`.
import { spawnSync } from "node:child_process";
import { randomInt } from "node:crypto";

const EFFORT = "5";
const minutes = Number(process.argv[2] ?? 1);
if (!(minutes > 0)) throw new Error("Usage: npm run fuzz -- [minutes]");

const end = Date.now() + minutes * 60_000;
let rounds = 0;
while (Date.now() < end) {
  const seed = String(randomInt(2 ** 31));
  const { status, stdout, stderr } = spawnSync(
    process.execPath,
    ["node_modules/vitest/vitest.mjs", "run", "test/properties", "--reporter=dot"],
    { env: { ...process.env, FUZZ_SEED: seed, FUZZ_EFFORT: EFFORT }, encoding: "utf8" },
  );
  if (status !== 0) {
    console.error(stdout, stderr);
    console.error(`To repeat: FUZZ_SEED=${seed} FUZZ_EFFORT=${EFFORT} npx vitest run test/properties`);
    process.exit(1);
  }
  console.log(`round ${++rounds}: seed ${seed} is clean`);
}
