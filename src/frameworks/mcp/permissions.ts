// Over HTTP, a call's headers and scopes are checked before the gate sees it. A repair must not slip past either.
import * as kit from "../../kit.js";

interface CalledTool {
  listedSchema: object;
  /** The tool as an `McpServer` holds it. Without it, the gate cannot see which scopes a call needs. */
  registered: kit.Fields | undefined;
}

/** Whether a call with repaired arguments passes the checks that it passed as it was sent. */
export async function passesEarlierChecks(
  { listedSchema, registered }: CalledTool,
  request: kit.Fields,
  repaired: kit.Fields,
  extra: unknown,
): Promise<boolean> {
  const params = kit.fieldsOf(request.params);
  const mirrored = headerValues(listedSchema, params.arguments);
  if (headerValues(listedSchema, repaired).some((value, index) => value !== mirrored[index])) return false;

  const { authInfo } = kit.fieldsOf(extra);
  if (!registered) return !authInfo || isAsSent(repaired, params.arguments);
  const { scopeChallenge } = registered;
  if (typeof scopeChallenge !== "function" || isAsSent(repaired, params.arguments)) return true;
  const challenge: unknown = await scopeChallenge({
    request: { ...request, params: { ...params, arguments: repaired } },
    authInfo,
  });
  return challenge === undefined;
}

/** The arguments that a schema mirrors in `Mcp-Param-*` headers, in the schema's order. */
function headerValues(schema: unknown, value: unknown): unknown[] {
  const { "x-mcp-header": header, properties } = kit.fieldsOf(schema);
  if (header !== undefined) return [value ?? null];
  return Object.entries(kit.fieldsOf(properties)).flatMap(([key, member]) =>
    headerValues(member, kit.fieldsOf(value)[key]),
  );
}

/** Taking out the gate's own `_confirm` is no repair. */
function isAsSent(repaired: kit.Fields, sent: unknown): boolean {
  const given = sent ?? {};
  const textOf = (args: kit.Fields): string => JSON.stringify({ ...args, _confirm: undefined });
  return kit.isFields(given) && textOf(repaired) === textOf(given);
}
