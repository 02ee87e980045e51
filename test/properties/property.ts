import fc from "fast-check";
import { test } from "vitest";

// `npm run fuzz` sets both. Without them every run is the same.
const seed = Number(process.env.FUZZ_SEED ?? 1);
const effort = Number(process.env.FUZZ_EFFORT ?? 1);

/**
 * A seeded property. `holds` may return whether the case was a telling one, such as a call that ran; at least
 * `telling` of the cases must be, so that a property cannot pass by testing nothing. That floor stands just under the
 * real share, with room for what another seed may give.
 */
export function property(name, arbitraries, holds, { runs = 500, telling = 0 } = {}) {
  test(name, { timeout: 60_000 * effort }, async ({ expect }) => {
    let told = 0;
    const numRuns = runs * effort;
    await fc.assert(
      fc.asyncProperty(...arbitraries, async (...values) => {
        if (await holds(...values)) told++;
      }),
      { seed, numRuns },
    );
    expect(told / numRuns, "the share of telling cases").toBeGreaterThanOrEqual(telling);
  });
}
