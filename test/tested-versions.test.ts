import { expect, test } from "vitest";
import { devDependencies } from "../package.json";
import { TESTED } from "../src/frameworks/shared/private-members.js";

test.each(Object.entries(TESTED))(
  "the error for a missing member names the pinned version of %s",
  (name, version) => {
    expect(devDependencies[name].replace(/\.\d+$/, "")).toBe(version);
  },
);
