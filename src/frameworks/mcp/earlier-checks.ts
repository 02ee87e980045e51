// Over HTTP, the SDK checks a call's headers and scopes before the gate sees it. A repair must not slip past either.
import * as kit from "../../kit.js";

/** The arguments that a schema mirrors in `Mcp-Param-*` headers, in the schema's order. */
function headerValues(schema: unknown, value: unknown): unknown[] {
  const { "x-mcp-header": header, properties } = kit.fieldsOf(schema);
  if (header !== undefined) return [value ?? null];
  return Object.entries(kit.fieldsOf(properties)).flatMap(([key, member]) =>
    headerValues(member, kit.fieldsOf(value)[key]),
  );
}

/**
 * Whether a call with repaired arguments passes the checks that it passed as it was sent.
 *
 * @param tool The tool as an `McpServer` holds it, with the listed `inputSchema`.
 */
export async function passesEarlierChecks(
  { inputSchema, scopeChallenge }: kit.Fields,
  request: kit.Fields,
  repaired: kit.Fields,
  extra: unknown,
): Promise<boolean> {
  const params = kit.fieldsOf(request.params);
  const sent = headerValues(inputSchema, params.arguments);
  if (headerValues(inputSchema, repaired).some((value, index) => value !== sent[index])) return false;
  if (typeof scopeChallenge !== "function") return true;
  if (JSON.stringify(repaired) === JSON.stringify(params.arguments ?? {})) return true;
  const { authInfo } = kit.fieldsOf(extra);
  const challenge: unknown = await scopeChallenge({
    request: { ...request, params: { ...params, arguments: repaired } },
    authInfo,
  });
  return challenge === undefined;
}
