// Mastra adds to a tool's schema before it sends it: keys of its own, such as `resumeData`, and null for a key that
// may be left out. It takes both out again before the tool's own schema runs, and so must the gate.
import { createGate, type StandardSchema } from "../../index.js";
import * as kit from "../../kit.js";
import { withOptionalKeys } from "../shared/optional-keys.js";
import { type SdkTool, toolOfJsonSchema } from "./tools.js";

type Validate = StandardSchema["~standard"]["validate"];

/** A tool as the model was sent it. `known` is the one of that name that the gate was given, if any. */
export function asSent(known: SdkTool | undefined, sentSchema: object | undefined): SdkTool | undefined {
  if (!sentSchema || known?.isBoxed || known?.isBuiltIn) return known;
  const sent = kit.fieldsOf(
    withOptionalKeys(sentSchema, (holder, key) => [holder["x-optional"]].flat().includes(key)),
  );
  if (!known || !("schema" in known.spec)) return toolOfJsonSchema(sent);

  const { schema, jsonSchema } = known.spec;
  const own = kit.fieldsOf(jsonSchema ?? kit.inputJsonSchema(schema) ?? schema);
  const [ownKeys, sentKeys] = [kit.fieldsOf(own.properties), kit.fieldsOf(sent.properties)];
  const added = Object.entries(own.properties ? sentKeys : {}).filter(
    ([key]) => !Object.hasOwn(ownKeys, key),
  );
  const lacksOwnKey = sent.properties && Object.keys(ownKeys).some((key) => !Object.hasOwn(sentKeys, key));
  if (!lacksOwnKey && added.length === 0 && nullsIn(sent) <= nullsIn(own)) return known;
  // Another tool has taken its name, or it has no code of its own to run.
  if (lacksOwnKey || !("~standard" in schema)) return toolOfJsonSchema(sent);

  const validate = validatorOf(schema as StandardSchema, sent, Object.fromEntries(added));
  const widened = {
    ...own,
    ...(own.properties !== undefined && { properties: { ...ownKeys, ...Object.fromEntries(added) } }),
  };
  // A null that the model was offered needs no repair, and stays in the history.
  return {
    ...known,
    spec: {
      schema: { "~standard": { version: 1, vendor: "ai", validate } },
      jsonSchema: nullsIn(sent) > nullsIn(own) ? sent : widened,
    },
  };
}

function nullsIn(schema: object): number {
  return JSON.stringify(schema).split(/"null"|"nullable":true/).length;
}

function validatorOf(schema: StandardSchema, sent: kit.Fields, added: kit.Fields): Validate {
  return async (value) => {
    const entries = Object.entries(kit.fieldsOf(value));
    const [extra, own] = [true, false].map((isAdded) =>
      Object.fromEntries(entries.filter(([key]) => Object.hasOwn(added, key) === isAdded)),
    );
    const gate = createGate(
      { added: { ...sent, properties: added, required: [] } },
      { repairs: [], screens: [] },
    );
    const verdict = await gate.check({ name: "added", arguments: extra });
    if (verdict.action === "refuse") return { issues: verdict.issues };

    const first = await schema["~standard"].validate(structuredClone(own));
    const dropped = first.issues?.filter(({ path = [] }) =>
      dropsNull(
        own,
        sent,
        path.map((step) => (typeof step === "object" ? step.key : step)),
      ),
    );
    const result = dropped?.length ? await schema["~standard"].validate(own) : first;
    return !result.issues && kit.isFields(result.value) ? { value: { ...extra, ...result.value } } : result;
  };
}

/** Deletes the null at a path if the sent schema takes one there, and says whether it did. */
function dropsNull(value: unknown, schema: unknown, [key, ...rest]: readonly PropertyKey[]): boolean {
  if (key === undefined || typeof value !== "object" || value === null) return false;
  const members = branchesOf(schema).map(({ properties, items }) =>
    Array.isArray(value) ? items : kit.fieldsOf(properties)[key as string],
  );
  const member: unknown = Reflect.get(value, key);
  if (rest.length > 0) return dropsNull(member, { anyOf: members }, rest);
  const takesNull = members
    .flatMap(branchesOf)
    .some(({ type, nullable }) => nullable || [type].flat().includes("null"));
  return member === null && takesNull && !Array.isArray(value) && Reflect.deleteProperty(value, key);
}

function branchesOf(schema: unknown): kit.Fields[] {
  const { anyOf, oneOf } = kit.fieldsOf(schema);
  return [kit.fieldsOf(schema), ...kit.objectsIn(anyOf ?? oneOf).flatMap(branchesOf)];
}
