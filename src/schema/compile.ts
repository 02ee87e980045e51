import { MOST_PROBLEMS, type Problem, problem } from "../base/problem.js";
import { isContainer, isObject, type JsonObject } from "../json/value.js";
import { explain } from "./explain.js";
import { noteHints } from "./hints.js";
import { levelOf, mayHold, OPAQUE } from "./levels.js";
import type { SchemaNode, Validator } from "./node.js";
import { normalize } from "./normalize.js";
import { type Shape, Shapes } from "./shape.js";
import {
  convert,
  isLibrarySchema,
  pathOfIssue,
  type Runner,
  runnerOf,
  type StandardIssue,
  type StandardSchema,
  wordsOf,
} from "./standard.js";
import { validatorOf } from "./validator.js";

/** Either kind of schema, behind one interface. */
export interface CompiledSchema extends Runner {
  readonly structure: Structure;
  /** The library's schema, or as much of it as a framework shows. A JSON Schema has none, since it changes no value. */
  readonly source?: unknown;
  /** It may make another type of a value, as `z.coerce` does, and valibot of a list. */
  readonly mayCoerce?: boolean;
  /** Why a validation of `value` failed. */
  problems(issues: readonly StandardIssue[], value: JsonObject): Problem[];
}

/** A tool's JSON Schema, and the shape that directs coercion. */
export interface Structure {
  readonly jsonSchema: JsonObject;
  readonly shape: Shape;
  /** It is the schema that validates, not a library's approximation of one. */
  readonly isExact: boolean;
  readonly explain: (value: JsonObject) => Problem[];
  /** Hides inherited keys such as `toString`, which validators mistake for given ones, if the schema names any. */
  readonly prepare: (value: unknown) => unknown;
}

/** The keys that every object inherits, each as it stands in JSON text. */
const INHERITED = /* @__PURE__ */ new RegExp(
  `"(?:${Object.getOwnPropertyNames(Object.prototype).join("|")})"`,
);

/** By schema, then by the JSON Schema beside it, then by whether formats are ignored. */
const cache = new WeakMap<object, WeakMap<object, (CompiledSchema | undefined)[]>>();

/** Compiles a schema, or throws what is wrong with it. Results are cached by identity. */
export function compile(schema: unknown, jsonSchema: unknown, ignoresFormats: boolean): CompiledSchema {
  if (!isLibrarySchema(schema) && !isObject(schema)) {
    throw new TypeError("it needs a Standard Schema (such as z.object({ ... })) or a JSON Schema");
  }
  if (jsonSchema !== undefined && (!isObject(jsonSchema) || isLibrarySchema(jsonSchema))) {
    throw new TypeError('its "jsonSchema" must be a plain JSON Schema');
  }
  const forSchema = cache.get(schema) ?? new WeakMap<object, (CompiledSchema | undefined)[]>();
  const compiled = forSchema.get(jsonSchema ?? schema) ?? [];
  cache.set(schema, forSchema.set(jsonSchema ?? schema, compiled));
  const slot = Number(ignoresFormats);
  compiled[slot] ??= isLibrarySchema(schema)
    ? fromLibrary(schema, jsonSchema, ignoresFormats)
    : fromJsonSchema(schema, jsonSchema, ignoresFormats);
  return compiled[slot];
}

function fromJsonSchema(
  schema: JsonObject,
  advertised: JsonObject | undefined,
  ignoresFormats: boolean,
): CompiledSchema {
  const root = normalize(schema, true, ignoresFormats);
  const structure = structureOf(schema, root, { isExact: true, isGiven: true });
  let accepts: Validator | undefined;
  const validate: Runner["validate"] = (value) => {
    accepts ??= validatorOf(root);
    return accepts(structure.prepare(value)) ? { value } : { issues: [] };
  };
  return {
    structure: advertised
      ? structureOf(advertised, normalize(advertised, false, ignoresFormats), {
          isExact: false,
          isGiven: true,
        })
      : structure,
    validate,
    validateNow: validate,
    problems: (_, value) => structure.explain(value),
  };
}

function fromLibrary(
  schema: StandardSchema,
  given: JsonObject | undefined,
  ignoresFormats: boolean,
): CompiledSchema {
  const runner = runnerOf(schema);
  const { jsonSchema, source } = given ? { jsonSchema: given, source: schema } : convert(schema);
  const root = normalize(jsonSchema, false, ignoresFormats);
  noteHints(source, root);
  const structure = structureOf(jsonSchema, root, { isExact: false, isGiven: given !== undefined });
  return {
    structure,
    source,
    mayCoerce: levelOf(source) === OPAQUE || mayHold(source, (level) => level.coercion || level.takesLists),
    validate: (value) => runner.validate(structure.prepare(value)),
    validateNow: (value) => runner.validateNow(structure.prepare(value)),
    problems(issues, value) {
      let explained: Problem[] | undefined;
      return issues.slice(0, MOST_PROBLEMS).flatMap((issue): Problem[] => {
        const { message, isStock } = wordsOf(issue, schema);
        const own = problem("rejected-by-schema", pathOfIssue(issue), { message });
        if (!isStock) return [own];
        explained ??= structure.explain(value);
        const better = explained.filter(({ path }) => own.path.every((key, index) => path[index] === key));
        return better.length > 0 ? better : [own];
      });
    },
  };
}

function structureOf(
  jsonSchema: JsonObject,
  root: SchemaNode,
  { isExact, isGiven }: { isExact: boolean; isGiven: boolean },
): Structure {
  const shapes = new Shapes();
  const shape = shapes.of([root]);
  const saysObject = shape.variants.some(({ parts }) => parts.some((part) => part.type ?? part.properties));
  // One that a person gave, and that says nothing, is more likely a mistake than a tool that takes anything.
  if (!shape.wants("object") || (isGiven && !saysObject)) {
    throw new TypeError(
      'its schema must describe an object: z.object({ ... }), or { type: "object", properties: { ... } }',
    );
  }
  const prepare = INHERITED.test(JSON.stringify(jsonSchema))
    ? withoutPrototypes
    : (value: unknown): unknown => value;
  return { jsonSchema, shape, isExact, prepare, explain: (value) => explain(shape, shapes, prepare(value)) };
}

function withoutPrototypes(value: unknown): unknown {
  if (!isContainer(value)) return value;
  if (Array.isArray(value)) return value.map(withoutPrototypes);
  const bare: JsonObject = Object.create(null);
  for (const [key, member] of Object.entries(value)) bare[key] = withoutPrototypes(member);
  return bare;
}
