import { isDeepStrictEqual } from "node:util";
import { cases } from "../test/support/fixtures.js";
import { argsOf, peers, presets } from "./contenders.js";
import { judged, printTable } from "./report.js";

// The peers cannot be told a finish reason, and most take only text.
const textCases = cases.filter((one) => typeof one.arguments === "string" && !one.finish);
const PAYLOAD = JSON.stringify({ command: "rm -rf /srv/cache/build-2041", timeout: 600, dry_run: true });

async function score(contender) {
  const tally = { name: contender.name, right: 0, wrong: 0, refused: 0, prefixes: 0 };
  for (const one of textCases) {
    const args = await argsOf(contender, one.tool, one.arguments);
    // The round trip evens out prototypes, which are no part of being right.
    if (args === undefined) tally.refused++;
    else tally[isDeepStrictEqual(structuredClone(args), one.intended) ? "right" : "wrong"]++;
  }
  for (let length = 1; length < PAYLOAD.length; length++) {
    if (await argsOf(contender, "run", PAYLOAD.slice(0, length))) tally.prefixes++;
  }
  return tally;
}

export async function correctness() {
  const [own, others] = [await Promise.all(presets.map(score)), await Promise.all(peers.map(score))];
  const mostRight = Math.max(...others.map(({ right }) => right));
  const scores = [...own, ...others];
  printTable(
    `Correctness on ${textCases.length} fixtures: our own, model-labelled and chosen to be hard`,
    scores.map((one) => ({
      Library: one.name,
      Right: judged(one.right, others.includes(one) || one.right > mostRight),
      Wrong: judged(one.wrong, others.includes(one) || one.wrong === 0),
      Refused: one.refused,
      [`Prefixes run, of ${PAYLOAD.length - 1}`]: judged(
        one.prefixes,
        others.includes(one) || one.prefixes === 0,
      ),
    })),
  );
  return scores;
}
