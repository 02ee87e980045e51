// Checks calls at and past the default limits, and prints the outcomes. It is run with a small heap.
import { createGate, extendedRepairs } from "toolgate";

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
  "stray escapes": () => filled('{"text":"', "\\d \\n", '"}'),
  "raw line breaks": () => filled('{"text":"', "\n", '"}'),
  "python escapes": () => filled("{'text':'", "\\xe9", "'}"),
  "escaped quotes, cut": () => filled('{"text":"', '\\"', ""),
  backticks: () => filled('{"list":[', "``,", "``]}"),
  "placeholders, cut": () => filled('{"text":`', "${`", ""),
  digits: () => filled('{"count":', "1", "}"),
  "bad items": () => `{"list":[${Array(99_990).fill('"x"')}]}`,
  "one long key": () => filled('{"', "k", '":1}'),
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
console.log(JSON.stringify(outcomes));
