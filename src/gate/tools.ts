import type { Policy } from "../check/policy.js";
import { isObject, type JsonObject } from "../json/value.js";
import { compile, type Structure } from "../schema/compile.js";
import { isLibrarySchema, type StandardSchema } from "../schema/standard.js";
import { policyOf, TOOL_OPTIONS, type ToolOptions } from "./options.js";

/** A Standard Schema (zod, valibot, arktype and others), or a plain JSON Schema that describes an object. */
export type Schema = StandardSchema | object;

/** A tool: its schema alone, its schema with more about it, or a tool that takes free text. */
export type ToolSpec =
  | Schema
  | (ToolOptions & {
      schema: Schema;
      description?: string | undefined;
      /** A Standard Schema that offers none needs it. It directs coercion and is what providers are sent. */
      jsonSchema?: object | undefined;
      /** Top-level keys that models use by mistake, each with the declared key that it stands for. */
      aliases?: Readonly<Record<string, string>> | undefined;
      /** For a provider's built-in tool, which is checked but left out of the tool definitions. */
      advertise?: false | undefined;
    })
  | (ToolOptions & { text: true; description?: string | undefined });

/** What a gate tells about one of its tools. */
export interface ToolInfo {
  readonly name: string;
  readonly description?: string;
  /** Absent for a free-text tool. */
  readonly jsonSchema?: Record<string, unknown>;
  readonly text?: true;
  readonly advertise?: false;
  readonly strict?: true;
}

export interface Tool {
  info: ToolInfo;
  policy: Policy;
}

export function compileTools(
  specs: Readonly<Record<string, ToolSpec>>,
  base: Policy,
  onInvalidTool: ((name: string, error: Error) => void) | undefined,
): Map<string, Tool> {
  if (!isObject(specs) || isLibrarySchema(specs) || Symbol.iterator in specs) {
    throw new TypeError(
      "toolgate: createGate takes an object of tools by name, such as { read_file: schema }.",
    );
  }
  const tools = new Map<string, Tool>();
  for (const [name, spec] of Object.entries(specs)) {
    try {
      tools.set(name, compileTool(name, spec, base));
    } catch (thrown) {
      const { message, cause = thrown } = thrown as Error;
      const why = message.replace(/^toolgate: |\.$/g, "");
      const error = new TypeError(`toolgate: the tool "${name}" is invalid: ${why}.`, { cause });
      if (!onInvalidTool) throw error;
      onInvalidTool(name, error);
    }
  }
  return tools;
}

function compileTool(name: string, spec: unknown, base: Policy): Tool {
  const isDescribed =
    isObject(spec) && !isLibrarySchema(spec) && !("type" in spec) && ("schema" in spec || spec.text === true);
  const fields: JsonObject = isDescribed ? spec : { schema: spec };
  const isText = fields.text === true;
  const own = isText
    ? ["text", "description"]
    : ["schema", "description", "jsonSchema", "aliases", "advertise"];
  const known = [...own, ...TOOL_OPTIONS];
  const stray = Object.keys(fields).find((key) => !known.includes(key));
  if (stray !== undefined)
    throw new TypeError(`it has the key "${stray}", where only ${known.join(", ")} are known`);
  if (fields.description !== undefined && typeof fields.description !== "string") {
    throw new TypeError('its "description" must be a string');
  }

  const policy = policyOf(fields, base);
  if (!policy.enforcesSchema && isLibrarySchema(fields.schema)) {
    throw new TypeError(
      '"enforceSchema: false" is only for JSON Schema, since a handler is promised this schema\'s output. Set "enforceSchema: true" on this tool',
    );
  }
  const schema = isText ? undefined : compile(fields.schema, fields.jsonSchema, policy.ignoresFormats);
  const jsonSchema = schema?.structure.jsonSchema;
  const description = fields.description ?? jsonSchema?.description;
  const info: ToolInfo = {
    name,
    ...(typeof description === "string" && { description }),
    ...(jsonSchema && { jsonSchema }),
    ...(isText && { text: true }),
    ...(fields.advertise === false && { advertise: false }),
    ...(policy.isStrict && !isText && { strict: true }),
  };
  const aliases = schema ? aliasesOf(fields.aliases ?? {}, schema.structure) : new Map();
  const refusesUnknownKeys = policy.refusesUnknownKeys && policy.enforcesSchema;
  return { info, policy: { ...policy, schema, aliases, refusesUnknownKeys } };
}

function aliasesOf(aliases: unknown, structure: Structure): Map<string, string> {
  if (!isObject(aliases)) throw new TypeError('its "aliases" must be an object, such as { path: "paths" }');
  for (const [alias, target] of Object.entries(aliases)) {
    const declaring = structure.shape.variants.filter((variant) => variant.declares(target as string));
    if (declaring.length === 0) {
      throw new TypeError(`its alias "${alias}" points to "${target}", which its schema does not declare`);
    }
    if (declaring.every((variant) => variant.declares(alias))) {
      throw new TypeError(
        `its alias "${alias}" is a declared key. Remove it from the schema or from the aliases`,
      );
    }
  }
  return new Map(Object.entries(aliases as Record<string, string>));
}
