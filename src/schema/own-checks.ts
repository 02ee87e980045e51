// The keywords that TypeBox gets wrong or cannot compile, which the gate checks itself.
import { isContainer, isObject } from "../json/value.js";
import type { SchemaNode, Validator } from "./node.js";

/** TypeBox compiles a list to one nested expression, and a few thousand members overflow the engine's parser. */
const WIDEST = 200;

type ValidatorOf = (node: SchemaNode, isMember: boolean) => Validator;

/** Gives those checks for a node, and the keywords that are left for TypeBox. */
export function splitOwnChecks(
  node: SchemaNode,
  validatorOf: ValidatorOf,
): { checks: Validator[]; rest: SchemaNode } {
  const { uniqueItems, multipleOf, ...others } = node;
  const rest: SchemaNode = others;
  const checks: Validator[] = [];
  if (uniqueItems) checks.push(hasUniqueItems);
  if (typeof multipleOf === "number")
    checks.push((value) => typeof value !== "number" || isMultiple(value, multipleOf));

  const takeIfWide = <Member>(
    keyword: string,
    list: Member[] | undefined,
    check: (list: Member[]) => Validator,
  ): void => {
    if (!list || list.length <= WIDEST) return;
    checks.push(check(list));
    delete rest[keyword];
  };
  takeIfWide("enum", node.enum, (members) => {
    const texts = new Set(members.map(canonicalText));
    return (value) => texts.has(canonicalText(value));
  });
  takeIfWide(
    "required",
    node.required,
    (keys) => (value) => !isObject(value) || keys.every((key) => Object.hasOwn(value, key)),
  );
  for (const keyword of ["anyOf", "oneOf", "allOf"] as const) {
    takeIfWide(keyword, node[keyword], (branches) => {
      const validators = branches.map((branch) => validatorOf(branch, false));
      if (keyword === "oneOf") return (value) => validators.filter((accepts) => accepts(value)).length === 1;
      return (value) => validators[keyword === "anyOf" ? "some" : "every"]((accepts) => accepts(value));
    });
  }
  takeIfWide("properties", Object.entries(node.properties ?? {}), (properties) => {
    delete rest.additionalProperties;
    return checkOfProperties(properties, node, validatorOf);
  });
  return { checks, rest };
}

function checkOfProperties(
  properties: [string, SchemaNode][],
  { patternProperties = {}, additionalProperties = {} }: SchemaNode,
  validatorOf: ValidatorOf,
): Validator {
  const declared = new Map(properties.map(([key, member]) => [key, validatorOf(member, true)]));
  // Pattern comes from the tool's schema.
  const patterns = Object.keys(patternProperties).map((source) => new RegExp(source, "u"));
  const acceptsOther = validatorOf(additionalProperties, true);
  return (value) =>
    !isObject(value) ||
    Object.entries(value).every(
      ([key, member]) =>
        declared.get(key)?.(member) ??
        (patterns.some((pattern) => pattern.test(key)) || acceptsOther(member)),
    );
}

/** TypeBox compares items by a hash that takes `[[1], 2]` for `[[1, 2]]`, and overlooks a key named `constructor`. */
function hasUniqueItems(value: unknown): boolean {
  return !Array.isArray(value) || new Set(value.map(canonicalText)).size === value.length;
}

/** JSON text that is the same for equal values, whatever the order of their keys. */
export function canonicalText(value: unknown): string {
  if (!isContainer(value)) return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(canonicalText)}]`;
  return `{${Object.keys(value)
    .sort()
    .map((key) => `${JSON.stringify(key)}:${canonicalText(value[key])}`)}}`;
}

/** In decimal, as both were written. In binary, 1234567.89 is no multiple of 0.01. */
function isMultiple(value: number, divisor: number): boolean {
  if (!Number.isFinite(value)) return false;
  const [dividend, step] = [decimalOf(value), decimalOf(divisor)];
  const least = Math.min(dividend.exponent, step.exponent);
  const scaled = ({ digits, exponent }: Decimal): bigint => digits * 10n ** BigInt(exponent - least);
  return scaled(dividend) % scaled(step) === 0n;
}

interface Decimal {
  digits: bigint;
  exponent: number;
}

function decimalOf(value: number): Decimal {
  const [mantissa = "", exponent] = value.toExponential().split("e");
  const [whole, fraction = ""] = mantissa.split(".");
  return { digits: BigInt(whole + fraction), exponent: Number(exponent) - fraction.length };
}
