import { isObject, type JsonObject, sameJson } from "../json/value.js";
import { ASSERTIONS, modernise } from "./keywords.js";
import { limitPassed, MOST_LEVELS } from "./limits.js";
import { LISTS, MAPS, mapSubschemas, NEVER, type SchemaNode, SINGLES } from "./node.js";
import { compilePattern } from "./patterns.js";
import { References } from "./references.js";

function invalid(where: string, problem: string): never {
  throw new TypeError(`at ${where} its JSON Schema ${problem}`);
}

/**
 * Checks a JSON Schema and turns it into nodes. A validator accepts everything where a schema makes no sense,
 * so whatever it would misread throws here. A schema that will only direct coercion keeps no patterns, which
 * its own library may have written for other flags.
 */
export function normalize(root: JsonObject, willValidate: boolean, ignoresFormats = false): SchemaNode {
  const nodes = new Map<object, SchemaNode>();
  let references: References | undefined;
  let level = 0;

  function convert(source: unknown, where: string): SchemaNode {
    if (typeof source === "boolean") return source ? {} : NEVER;
    if (!isObject(source) || (source !== root && "~standard" in source && !source.$schema)) {
      invalid(where, "holds something that is not a JSON Schema. Use one kind of schema for the whole tool");
    }
    const known = nodes.get(source);
    if (known) return known;
    if (++level > MOST_LEVELS) invalid("#", `nests more than ${MOST_LEVELS} levels, references included`);
    const node: SchemaNode = {};
    nodes.set(source, node);
    const body: SchemaNode = source.nullable === true ? {} : node;
    if (body !== node) node.anyOf = [body, { type: ["null"] }];
    for (const [keyword, held] of Object.entries(modernise(source))) {
      // Serialised schema classes write null for the keywords that they do not use.
      if (held === undefined || held === null) continue;
      if ((keyword === "pattern" && !willValidate) || (keyword === "format" && ignoresFormats)) continue;
      const value = convertKeyword(keyword, held, `${where}/${keyword}`);
      if (value !== undefined) body[keyword] = value;
    }
    // No flag changes whether a pattern matches empty text, and `null-optional` needs to know that much.
    if (!willValidate && compilePattern(source.pattern)?.test("") === false) body.minLength ??= 1;
    if (source.const !== undefined) {
      body.enum = (body.enum ?? [source.const]).filter((member) => sameJson(member, source.const));
    }
    const reference = source.$ref ?? source.$dynamicRef ?? source.$recursiveRef;
    if (reference !== undefined && reference !== null) body.$ref = follow(reference, source, where);
    // TypeBox keeps a user's refinements in a hidden key. Dropping them would fail open.
    if (source["~refine"]) body["~refine"] = source["~refine"];
    level--;
    return node;
  }

  function convertKeyword(keyword: string, held: unknown, where: string): unknown {
    if (Object.hasOwn(ASSERTIONS, keyword)) {
      const [tidy, expected] = ASSERTIONS[keyword] as (typeof ASSERTIONS)[string];
      return tidy(held) ?? invalid(where, `must have ${expected}`);
    }
    if (LISTS.includes(keyword)) {
      if (!Array.isArray(held) || (held.length === 0 && keyword !== "prefixItems")) {
        invalid(where, "must have an array of schemas");
      }
    } else if (MAPS.includes(keyword)) {
      if (!isObject(held)) invalid(where, "must have an object of schemas");
    } else if (!SINGLES.includes(keyword)) {
      return undefined;
    }
    const converted = mapSubschemas(keyword, held, (subschema, key) =>
      convert(subschema, key === undefined ? where : `${where}/${key}`),
    );
    if (keyword !== "patternProperties") return converted;
    return Object.fromEntries(
      Object.entries(converted as JsonObject).map(([source, node]) => {
        const pattern = compilePattern(source);
        if (pattern?.flags !== "u")
          invalid(where, "must have JavaScript regular expressions, with no flags, as keys");
        return [pattern.source, node];
      }),
    );
  }

  function follow(reference: unknown, from: JsonObject, where: string): SchemaNode {
    references ??= new References(root);
    if (reference !== from.$ref && references.hasRivalAnchors) {
      invalid(where, "has a dynamic reference with several possible targets. Use $ref");
    }
    const target = typeof reference === "string" ? references.resolve(reference, from) : undefined;
    if (target === undefined)
      invalid(where, `refers to "${reference}", which is not in it. Add that definition`);
    return convert(target, reference as string);
  }

  const node = convert(root, "#");
  try {
    JSON.stringify(root);
  } catch {
    invalid("#", "cannot be written as JSON. For recursion, use $ref");
  }
  const passed = limitPassed([...nodes.values()]);
  return passed ? invalid("#", passed) : node;
}
