import type { StandardSchema } from "../schema/standard.js";

/** What a handler receives for a tool: the schema's output, or the text for a free-text tool. */
export type ArgsOf<Spec> =
  Spec extends StandardSchema<infer Output>
    ? Output
    : Spec extends { _output: infer Output; safeParse: unknown }
      ? Output
      : Spec extends { text: true }
        ? string
        : Spec extends { schema: infer Inner }
          ? ArgsOf<Inner>
          : unknown extends FromJsonSchema<Spec>
            ? Record<string, unknown>
            : FromJsonSchema<Spec>;

/** The type that a literal JSON Schema plainly states. Anything subtler, such as `$ref`, is `unknown`. */
type FromJsonSchema<Schema> =
  | (Schema extends { nullable: true } ? null : never)
  | (Schema extends { const: infer Value }
      ? Value
      : Schema extends { enum: readonly (infer Member)[] }
        ? Member
        : Schema extends { type: infer Type }
          ? FromType<Type extends readonly (infer One)[] ? One : Type, Schema>
          : Schema extends { anyOf: readonly (infer Branch)[] } | { oneOf: readonly (infer Branch)[] }
            ? FromJsonSchema<Branch>
            : unknown);

interface Scalars {
  string: string;
  number: number;
  integer: number;
  boolean: boolean;
  null: null;
}

type FromType<Type, Schema> = Type extends keyof Scalars
  ? Scalars[Type]
  : Type extends "array"
    ? Schema extends { prefixItems: unknown }
      ? unknown[]
      : (Schema extends { items: infer Item } ? FromJsonSchema<Item> : unknown)[]
    : Type extends "object"
      ? Schema extends { properties: infer Properties }
        ? FromProperties<Properties, RequiredKeys<Schema>>
        : Record<string, unknown>
      : unknown;

type RequiredKeys<Schema> = Schema extends { required: readonly (infer Key)[] }
  ? string extends Key
    ? never
    : Key
  : never;

type FromProperties<Properties, Required> = Flatten<
  { -readonly [Key in keyof Properties as Key & Required]: FromJsonSchema<Properties[Key]> } & {
    -readonly [Key in keyof Properties as Exclude<Key, Required>]?: FromJsonSchema<Properties[Key]>;
  }
>;

type Flatten<Type> = { [Key in keyof Type]: Type[Key] } & {};
