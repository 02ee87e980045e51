import { isObject, type JsonObject } from "../json.js";
import type { Checks } from "../pipeline.js";
import { compile, type Outline } from "../schema/compile.js";
import { isStandard, type StandardSchema } from "../schema/standard.js";

/** A Standard Schema (zod, valibot, arktype and others), or a plain JSON Schema that describes an object. */
export type Schema = StandardSchema | object;

/** A tool: its schema alone, its schema with more about it, or a tool that takes free text. */
export type ToolSpec =
  | Schema
  | {
      schema: Schema;
      description?: string | undefined;
      /** For a Standard Schema that offers none. It directs coercion and is what providers are sent. */
      jsonSchema?: object | undefined;
      /** Top-level keys that models use by mistake, each with the declared key that it stands for. */
      aliases?: Readonly<Record<string, string>> | undefined;
      /** For a provider's built-in tool, which is checked but left out of the tool definitions. */
      advertise?: false | undefined;
    }
  | { text: true; description?: string | undefined };

/** What a gate tells about one of its tools. */
export interface ToolInfo {
  readonly name: string;
  readonly description?: string;
  /** Absent for a free-text tool, and for a Standard Schema that offers none. */
  readonly jsonSchema?: Record<string, unknown>;
  readonly text?: true;
  readonly advertise?: false;
}

export interface Tool extends Checks {
  info: ToolInfo;
}

export function compileTools(
  specs: Readonly<Record<string, ToolSpec>>,
  onInvalidTool: ((name: string, error: Error) => void) | undefined,
): Map<string, Tool> {
  if (!isObject(specs) || isStandard(specs) || Symbol.iterator in specs) {
    throw new TypeError(
      "toolgate: createGate takes an object of tools by name, such as { read_file: schema }.",
    );
  }
  const tools = new Map<string, Tool>();
  for (const [name, spec] of Object.entries(specs)) {
    try {
      tools.set(name, compileTool(name, spec));
    } catch (cause) {
      const error = new TypeError(`toolgate: the tool "${name}" is invalid: ${(cause as Error).message}.`, {
        cause,
      });
      if (!onInvalidTool) throw error;
      onInvalidTool(name, error);
    }
  }
  return tools;
}

function compileTool(name: string, spec: unknown): Tool {
  const isDescribed =
    isObject(spec) && !isStandard(spec) && !("type" in spec) && ("schema" in spec || spec.text === true);
  const fields: JsonObject = isDescribed ? spec : { schema: spec };
  const isText = fields.text === true;
  const known = isText
    ? ["text", "description"]
    : ["schema", "description", "jsonSchema", "aliases", "advertise"];
  const stray = Object.keys(fields).find((key) => !known.includes(key));
  if (stray !== undefined)
    throw new TypeError(`it has the key "${stray}", where only ${known.join(", ")} are known`);
  if (fields.description !== undefined && typeof fields.description !== "string") {
    throw new TypeError('its "description" must be a string');
  }

  const schema = isText ? undefined : compile(fields.schema, fields.jsonSchema);
  const jsonSchema = schema?.outline?.jsonSchema;
  const description = fields.description ?? jsonSchema?.description;
  const info: ToolInfo = {
    name,
    ...(typeof description === "string" && { description }),
    ...(jsonSchema && { jsonSchema }),
    ...(isText && { text: true }),
    ...(fields.advertise === false && { advertise: false }),
  };
  return { info, schema, aliases: aliasesOf(fields.aliases ?? {}, schema?.outline) };
}

function aliasesOf(aliases: unknown, outline: Outline | undefined): Map<string, string> {
  if (!isObject(aliases)) throw new TypeError('its "aliases" must be an object, such as { path: "paths" }');
  for (const [alias, target] of Object.entries(aliases)) {
    if (!outline)
      throw new TypeError('its schema offers no JSON Schema, which aliases need. Give it a "jsonSchema"');
    const declaring = outline.shape.variants.filter((variant) => variant.declares(target as string));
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
