import * as kit from "../../kit.js";

const IN_PLACE_OF_VALUES = ["items", "prefixItems", "anyOf", "oneOf", "allOf", "additionalProperties"];
const BY_NAME = ["properties", "$defs", "definitions"];

/**
 * For OpenAI's strict mode, frameworks make every key required, and still take calls that leave an optional one out.
 * This is such a schema with those keys optional again, at any depth.
 */
export function withOptionalKeys(
  schema: object,
  wasOptional: (holder: kit.Fields, key: string) => boolean,
): object {
  const convert = (given: unknown): unknown => {
    if (Array.isArray(given)) return given.map(convert);
    if (!kit.isFields(given)) return given;
    const copy = { ...given };
    for (const keyword of IN_PLACE_OF_VALUES) if (keyword in given) copy[keyword] = convert(given[keyword]);
    for (const keyword of BY_NAME) {
      const named = given[keyword];
      if (kit.isFields(named))
        copy[keyword] = Object.fromEntries(Object.entries(named).map(([key, one]) => [key, convert(one)]));
    }
    if (Array.isArray(given.required))
      copy.required = given.required.filter((key) => !wasOptional(given, key));
    return copy;
  };
  return convert(schema) as object;
}
