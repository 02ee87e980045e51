import { createGate, extendedRepairs, narrowRepairs } from "toolgate";
import { describe, expect, test } from "vitest";
import { cases, jsonTools } from "../support/fixtures.js";
import { zodTools } from "../support/zod-tools.js";

describe.each([
  ["JSON Schema", "extended", jsonTools, extendedRepairs],
  ["JSON Schema", "narrow", jsonTools, narrowRepairs],
  ["zod", "extended", zodTools, extendedRepairs],
  ["zod", "narrow", zodTools, narrowRepairs],
])("%s tools, %s repairs", (_kind, _preset, tools, repairs) => {
  const gate = createGate(tools, { repairs });

  test.each(cases)("$group: $name", async (one) => {
    const verdict = await gate.check({ name: one.tool, arguments: one.arguments }, one.finish);
    if (one.expect === "refuse") {
      // With fewer repairs, a call may be refused at an earlier fault.
      const isEarlier = repairs === narrowRepairs && verdict.error?.code === "forbidden-repair";
      if (!isEarlier) expect(one.categories).toContain(verdict.error?.category);
    } else if (one.repairs.every((kind) => repairs.includes(kind))) {
      expect(verdict.feedback).toBeUndefined();
      expect(verdict.args).toStrictEqual(one.intended);
      const kinds = verdict.repairs.map(({ kind }) => kind);
      expect(kinds).toEqual(one.repairs.length > 0 ? expect.arrayContaining(one.repairs) : []);
    } else {
      expect(verdict.action).toBe("refuse");
    }
  });
});
