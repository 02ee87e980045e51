import { isContainer, isObject, type JsonObject } from "../json.js";
import { explain } from "./explain.js";
import { normalize } from "./normalize.js";
import { MOST_PROBLEMS, type Problem } from "./problem.js";
import { type Shape, Shapes } from "./shape.js";
import {
  type Asking,
  asIs,
  askingOf,
  inputJsonSchema,
  isStandard,
  pathOfIssue,
  type StandardIssue,
  type StandardSchema,
} from "./standard.js";
import { type Validator, validatorOf } from "./validator.js";

/** Either kind of schema, behind one interface. */
export interface Compiled extends Asking {
  readonly outline: Outline | undefined;

  /** Why a validation of `value` failed. */
  problems(issues: readonly StandardIssue[], value: JsonObject): Problem[];
}

/** A tool's JSON Schema, and the shape that directs coercion. */
export interface Outline {
  readonly jsonSchema: JsonObject;
  readonly shape: Shape;
  /** It is the schema that validates, not a library's approximation of one. */
  readonly isExact: boolean;
  readonly explain: (value: JsonObject) => Problem[];
  /** Hides inherited keys such as `toString`, which validators mistake for given ones, if the schema names any. */
  readonly prepare: (value: unknown) => unknown;
}

const INHERITED =
  /"(?:constructor|toString|toLocaleString|valueOf|hasOwnProperty|isPrototypeOf|propertyIsEnumerable|__\w+__)"/;
const compiled = new WeakMap<object, Compiled>();
const compiledWithOutline = new WeakMap<object, WeakMap<object, Compiled>>();

/** Compiles a schema, or throws what is wrong with it. Results are cached by identity. */
export function compile(schema: unknown, jsonSchema?: unknown): Compiled {
  if (!isStandard(schema) && !isObject(schema)) {
    throw new TypeError("it needs a Standard Schema (such as z.object({ ... })) or a JSON Schema");
  }
  if (jsonSchema !== undefined && (!isObject(jsonSchema) || isStandard(jsonSchema))) {
    throw new TypeError('its "jsonSchema" must be a plain JSON Schema');
  }
  let cache = compiled;
  if (jsonSchema) {
    cache = compiledWithOutline.get(jsonSchema) ?? new WeakMap();
    compiledWithOutline.set(jsonSchema, cache);
  }
  const result =
    cache.get(schema) ?? (isStandard(schema) ? standard(schema, jsonSchema) : plain(schema, jsonSchema));
  cache.set(schema, result);
  return result;
}

function plain(schema: JsonObject, advertised: JsonObject | undefined): Compiled {
  const outline = outlineOf(schema, true, true);
  let accepts: Validator | undefined;
  return {
    outline: advertised ? outlineOf(advertised, false, true) : outline,
    read: asIs,
    ask(value) {
      accepts ??= validatorOf(outline.shape.nodes[0] as JsonObject);
      return accepts(outline.prepare(value)) ? { value } : { issues: [] };
    },
    problems: (_, value) => outline.explain(value),
  };
}

function standard(schema: StandardSchema, given: JsonObject | undefined): Compiled {
  const jsonSchema = given ?? inputJsonSchema(schema);
  const outline = jsonSchema && outlineOf(jsonSchema, false, given !== undefined);
  const { ask, read } = askingOf(schema);
  return {
    outline,
    ask: outline ? (value) => ask(outline.prepare(value)) : ask,
    read,
    problems(issues, value) {
      let explained: Problem[] | undefined;
      return issues.slice(0, MOST_PROBLEMS).flatMap((issue): Problem[] => {
        const path = pathOfIssue(issue);
        const reported: Problem = { path, code: "reported", message: String(issue.message) };
        if (!outline || !isStockMessage(issue)) return [reported];
        explained ??= outline.explain(value);
        const better = explained.filter((problem) => path.every((key, index) => problem.path[index] === key));
        return better.length > 0 ? better : [reported];
      });
    },
  };
}

/** zod's stock words for a wrong type, a missing key or a failed union say less than the shape can. */
function isStockMessage({ message }: { message: string }): boolean {
  return /^(?:Invalid input(?:$|: expected)|Invalid discriminator|Unrecognized key)/.test(message);
}

function outlineOf(jsonSchema: JsonObject, isExact: boolean, isHandWritten: boolean): Outline {
  const shapes = new Shapes();
  const shape = shapes.of([normalize(jsonSchema, isExact)]);
  const saysObject = shape.variants.some(({ parts }) => parts.some((part) => part.type ?? part.properties));
  if (!shape.wants("object") || (isHandWritten && !saysObject)) {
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
