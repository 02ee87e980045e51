// Checks calls at and past the default limits, and prints the outcomes. It is run with a small heap.
import { createGate, extendedRepairs } from "toolgate";
import { z } from "zod";

const MOST = 16 * 2 ** 20;
const filled = (start, unit, end) =>
  start + unit.repeat((MOST - start.length - end.length) / unit.length) + end;

const inputs = {
  "past the length": () => `{"text":"${"x".repeat(4 * MOST)}"}`,
  "open brackets": () => filled('{"list":', "[", "]}"),
  "empty objects": () => filled('{"list":[', "{},", "{}]}"),
  keys: () => filled("{", '"a":1,', '"b":1}'),
  "repeated objects": () => filled("", "{}", ""),
  "stringified items": () => filled('{"list":"[', "1,", '1]"}'),
  "a shared member": () => ({
    list: Array(60)
      .fill()
      .reduce((half) => [half, half], []),
  }),
  "a sparse array": () => ({ list: Array(2 ** 32 - 1) }),
  escapes: () => filled('{"text":"', "\\n", '"}'),
  "stray escapes": () => filled('{"text":"', "f('\\d');\\n", '"}'),
  "raw line breaks": () => filled('{"text":"', "\n", '"}'),
  "a raw tab, then lines": () => filled('{"text":"\t', "a\\n", '"}'),
  "python escapes": () => filled("{'text':'", "\\xe9", "'}"),
  "escaped quotes, cut": () => filled('{"text":"', '\\"', ""),
  backticks: () => filled('{"list":[', "``,", "``]}"),
  "placeholders, cut": () => filled('{"text":`', "${`", ""),
  digits: () => filled('{"count":', "1", "}"),
  "bad items": () => `{"list":[${Array(99_990).fill('"x"')}]}`,
  "one long key": () => filled('{"', "k", '":1}'),
  "one long key of words": () => ({ ["a-".repeat(8e6)]: 1 }),
  markup: () => filled('{"text":"', "<parameter=a>", 'b"}'),
  "escaped line breaks": () => filled('{"text":"', "a b\\\\n", '"}'),
};

const properties = {
  text: { type: "string" },
  count: { type: "integer" },
  list: { type: "array", items: { type: "integer" } },
};
const gate = createGate({ tool: { type: "object", properties } }, { repairs: extendedRepairs });
const outcomes = {};
for (const [name, build] of Object.entries(inputs)) {
  const { action, error } = await gate.check({ name: "tool", arguments: build() });
  outcomes[name] = error?.category ?? action;
}
const row = z.object(Object.fromEntries([..."abcdefghij"].map((key) => [key, z.string()])));
const zodGate = createGate({ tool: z.object({ list: z.array(row) }) });
outcomes["empty rows"] = (
  await zodGate.check({ name: "tool", arguments: { list: Array(90_000).fill({}) } })
).error.category;
outcomes["a long name"] = (await gate.check({ name: "a-".repeat(1e7) })).error.category;
console.log(JSON.stringify(outcomes));
