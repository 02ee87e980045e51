// A symbol, so that JSON which a handler merely passes on can never pose as provider blocks.
const BRAND = /* @__PURE__ */ Symbol.for("toolgate.content");

/** A handler's result that is already in the provider's own form. */
export interface Content<Block = unknown> {
  readonly blocks: readonly Block[];
}

/** Marks provider blocks, such as images, for an adapter's `reply` to pass on as they are and not as JSON text. */
export function content<Block>(blocks: readonly Block[]): Content<Block> {
  if (!Array.isArray(blocks))
    throw new TypeError("toolgate: content() takes an array of the provider's blocks.");
  return { blocks, [BRAND]: true } as Content<Block>;
}

export function isContent(output: unknown): output is Content {
  return typeof output === "object" && output !== null && BRAND in output;
}
