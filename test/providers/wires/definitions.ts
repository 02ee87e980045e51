// What each provider rejects in a request's tools, written apart from the adapters' own tables.

import assert from "node:assert/strict";

const LISTS = ["anyOf", "oneOf", "allOf", "prefixItems"];
const MAPS = ["properties", "patternProperties", "$defs", "definitions", "dependentSchemas"];
const SINGLES = ["items", "not", "if", "then", "else", "contains", "propertyNames", "additionalProperties"];
const PLAIN_NAME = /^[\w-]{1,64}$/;

/** A schema and all those inside it. */
export function nodesOf(schema) {
  if (typeof schema !== "object") return [];
  const inner = [
    ...LISTS.flatMap((keyword) => schema[keyword] ?? []),
    ...MAPS.flatMap((keyword) => Object.values(schema[keyword] ?? {})),
    ...SINGLES.flatMap((keyword) => schema[keyword] ?? []),
  ];
  return [schema, ...inner.flatMap(nodesOf)];
}

function lacks(node, ...keywords) {
  for (const keyword of keywords) assert(!Object.hasOwn(node, keyword), `${keyword} is not allowed here`);
}

const hasType = ({ type }, name) => [type].flat().includes(name);

function everyone(root) {
  assert.equal(root.type, "object");
  assert(root.properties, "the root needs properties");
  lacks(root, "anyOf", "oneOf", "allOf", "enum", "const", "not", "$ref");
  for (const node of nodesOf(root)) {
    assert(!Array.isArray(node.items), "items must be one schema");
    assert(typeof node.exclusiveMinimum !== "boolean", "exclusiveMinimum must be a number");
    for (const key of node.required ?? [])
      assert(Object.hasOwn(node.properties ?? {}, key), `${key} is not declared`);
    if (node.$ref) assert(root.$defs?.[node.$ref.replace("#/$defs/", "")], `${node.$ref} leads nowhere`);
  }
}

/** OpenAI, xAI and Moonshot. */
function openai(root) {
  for (const node of nodesOf(root)) {
    if (hasType(node, "array")) assert(typeof node.items === "object", "an array needs items");
    if (node.type) lacks(node, "anyOf", "$ref");
    assert(!/\\p\{|\(\?<?[=!]/.test(node.pattern ?? ""), "the pattern is not supported");
    for (const member of Object.values(node.properties ?? {})) assert(typeof member === "object");
  }
}

function closed(root, requiresEveryKey) {
  for (const node of nodesOf(root)) {
    lacks(
      node,
      "oneOf",
      "allOf",
      "not",
      "if",
      "prefixItems",
      "contains",
      "uniqueItems",
      "propertyNames",
      "patternProperties",
      "minProperties",
    );
    assert(
      ["type", "anyOf", "$ref", "enum", "const"].some((keyword) => keyword in node),
      "a value needs a type",
    );
    if (!hasType(node, "object")) continue;
    assert.equal(node.additionalProperties, false);
    if (requiresEveryKey) assert.deepEqual(node.required, Object.keys(node.properties));
  }
}

function deepSeekStrict(root) {
  closed(root, true);
  for (const node of nodesOf(root)) {
    lacks(node, "minLength", "maxLength", "minItems", "maxItems");
    assert(
      [undefined, "email", "hostname", "ipv4", "ipv6", "uuid"].includes(node.format),
      "the format is not supported",
    );
  }
}

function anthropicStrict(root) {
  closed(root, false);
  assertNoLoop(root, (node) => nodesOf(node).slice(1));
  for (const node of nodesOf(root)) {
    lacks(node, "minimum", "maximum", "exclusiveMaximum", "multipleOf", "minLength", "maxLength", "maxItems");
    if (node.type) lacks(node, "anyOf");
    assert(!(node.minItems > 1) && !/\(\?<?[=!]/.test(node.pattern ?? ""));
  }
}

function anthropicTotals(tools) {
  const strict = tools.filter(({ strict }) => strict);
  const nodes = strict.flatMap(({ schema }) => nodesOf(schema));
  const optional = nodes.flatMap(({ properties = {}, required = [] }) =>
    Object.keys(properties).filter((key) => !required.includes(key)),
  );
  assert(
    strict.length <= 20 && optional.length <= 24 && nodes.filter(({ anyOf }) => anyOf).length <= 16,
    "too much is strict",
  );
}

function assertNoLoop(root, next) {
  const visit = (node, open) => {
    assert(!open.includes(node), "a reference leads back to itself");
    const target = node.$ref ? [root.$defs[node.$ref.replace("#/$defs/", "")]] : [];
    for (const inner of [...target, ...next(node)]) visit(inner, [...open, node]);
  };
  for (const definition of Object.values(root.$defs ?? {})) visit(definition, []);
}

function gemini(root) {
  assertNoLoop(root, (node) => [
    ...LISTS.flatMap((keyword) => node[keyword] ?? []),
    ...(node.required ?? []).map((key) => node.properties[key]),
    ...[node.minItems > 0 && node.items, node.additionalProperties].filter((one) => typeof one === "object"),
  ]);
}

const only = (node, ...keywords) =>
  lacks(node, ...Object.keys(node).filter((keyword) => !keywords.includes(keyword)));

/** Ollama rejects nothing, but what it drops the model never sees. */
function ollama(root) {
  only(root, "type", "properties", "required", "items", "$defs");
  for (const node of nodesOf(root).slice(1))
    only(node, "type", "description", "enum", "items", "anyOf", "properties", "required");
}

const renamed = (key) => (tool) => ({ ...tool, schema: tool[key] });
const GEMINI_NAME = /^[a-z_][\w.:-]{0,127}$/i;

const PROVIDERS = {
  chat: {
    toolsIn: ({ tools }) => tools.map((tool) => renamed("parameters")(tool.function)),
    names: /./,
    check: openai,
    checkStrict: deepSeekStrict,
  },
  responses: {
    toolsIn: ({ tools }) =>
      tools
        .flatMap((tool) => tool.tools?.map((one) => ({ ...one, namespace: tool.name })) ?? tool)
        .map(renamed("parameters")),
    check: openai,
    checkStrict: (root) => closed(root, true),
  },
  messages: {
    toolsIn: ({ tools }) => tools.map(renamed("input_schema")),
    checkStrict: anthropicStrict,
    checkAll: anthropicTotals,
  },
  gemini: {
    toolsIn: ({ tools }) => tools[0].functionDeclarations.map(renamed("parametersJsonSchema")),
    names: GEMINI_NAME,
    check: gemini,
  },
  interactions: {
    toolsIn: ({ tools }) => tools.map(renamed("parameters")),
    names: GEMINI_NAME,
    check: gemini,
  },
  converse: {
    toolsIn: ({ toolConfig }) =>
      toolConfig.tools.map(({ toolSpec }) => ({ ...toolSpec, schema: toolSpec.inputSchema.json })),
    check: (root, { strict }) =>
      only(root, "type", "properties", "required", strict && "additionalProperties"),
    checkStrict: anthropicStrict,
    checkAll: anthropicTotals,
  },
  ollama: {
    toolsIn: ({ tools }) => tools.map((tool) => renamed("parameters")(tool.function)),
    names: /./,
    check: ollama,
  },
};

/** A request's tools as `{ name, description, schema, strict }`. It throws where the provider would answer 400. */
export function acceptTools(wire, request) {
  const { toolsIn, names = PLAIN_NAME, check, checkStrict, checkAll } = PROVIDERS[wire.name];
  const tools = toolsIn(request);
  for (const tool of tools) {
    assert.match(tool.name, names);
    assert.notEqual(tool.description, "");
    everyone(tool.schema);
    check?.(tool.schema, tool);
    if (tool.strict) checkStrict(tool.schema);
  }
  checkAll?.(tools);
  return tools;
}

/** The same for what an adapter gives, with no request around it. */
export function definitionsOf(wire, gate) {
  const tools = JSON.parse(JSON.stringify(wire.adapter.tools(gate)));
  return acceptTools(wire, { tools, toolConfig: { tools } });
}
