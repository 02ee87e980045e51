import { readFileSync } from "node:fs";

const read = (name) => readFileSync(new URL(`../../fixtures/${name}`, import.meta.url), "utf8");

export const jsonLines = (name) =>
  read(name)
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

export const jsonTools = JSON.parse(read("tools.json"));
export const fieldCases = jsonLines("field.jsonl");
/** Each case that holds under the default screens. */
export const cases = [...jsonLines("calls.jsonl"), ...fieldCases.filter(({ screens }) => !screens)];
