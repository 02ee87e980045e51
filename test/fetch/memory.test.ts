import { expect, test } from "vitest";
import { heapGrowth } from "./soak.js";

test.each([
  ["streams under one signal", { stream: true, sharesSignal: true }, 3],
  ["streams that nobody reads", { stream: true, sharesSignal: true, isUnread: true }, 3],
  ["schemas that are each used once", { hasNewSchemas: true }, 10],
])("2,000 %s leave little on the heap", async (_, load, megabytes) => {
  expect(await heapGrowth({ requests: 2000, ...load })).toBeLessThan(megabytes * 1e6);
});
