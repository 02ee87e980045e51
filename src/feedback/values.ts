// Words for what a schema expects, and for the kind of value that arrived. They never quote that value.
import type { Expected, Problem } from "../base/problem.js";
import { list, quote } from "./quoting.js";

export function wrongValue({ expected, received = "", isOptional }: Problem): string {
  if (!expected?.length) return "is not allowed; leave it out";
  const isWrongChoice = expected.some(
    ({ members, types }) => members && types.includes(received.replace("integer", "number")),
  );
  const arrived = received === "number" ? "a number with a fraction" : nameOf(received);
  // Asked only for another choice, a model makes up another. A value of a wrong type still says something.
  const mayGo = isOptional && (received === "null" || expected.some(({ members }) => members));
  const wayOut = mayGo ? ". The key is optional: if none fits, leave it out" : "";
  return `expected ${expectation(expected)}${isWrongChoice ? "" : `, but got ${arrived}`}${wayOut}`;
}

export function expectation(variants: readonly Expected[], isInner = false): string {
  const members = new Set(
    variants.flatMap((variant) => variant.members ?? []).map((member) => JSON.stringify(member)),
  );
  const kinds = variants.flatMap((variant) =>
    variant.members ? [] : variant.types.map((type) => nameOf(type) + detailOf(variant, type, isInner)),
  );
  const listed = members.size > 0 ? [`${members.size > 1 ? "one of " : ""}${list([...members])}`] : [];
  return [...new Set([...kinds, ...listed])].join(" or ");
}

function nameOf(type: string): string {
  return type === "null" ? type : `${/^[aio]/.test(type) ? "an" : "a"} ${type}`;
}

function detailOf(variant: Expected, type: string, isInner: boolean): string {
  if (type === "number" || type === "integer") return rangeOf(variant);
  if (type === "array") return isInner ? "" : itemsOf(variant);
  return type === "object" && variant.required.length > 0 ? ` with ${list(variant.required.map(quote))}` : "";
}

const BOUNDS = {
  minimum: "at least",
  exclusiveMinimum: "more than",
  maximum: "at most",
  exclusiveMaximum: "less than",
};

function rangeOf({ parts }: Expected): string {
  const bounds = Object.entries(BOUNDS).flatMap(([keyword, words]) =>
    parts
      // zod gives every integer the bounds of JavaScript's, which say nothing.
      .filter((part) => Math.abs(part[keyword] as number) < Number.MAX_SAFE_INTEGER)
      .map((part) => `${words} ${part[keyword]}`),
  );
  return bounds.length > 0 ? ` (${bounds.join(" and ")})` : "";
}

function itemsOf(variant: Expected): string {
  const item = variant.item(0);
  const isUniform = item === variant.item(Infinity) && !item.isOpen && item.variants.length > 0;
  return isUniform ? ` (each item ${expectation(item.variants, true)})` : "";
}
