const MOST_BYTES = 6_000_000;

/** About how much heap a compiled schema holds, as measured on Node. Each `{` opens a part that is compiled. */
function bytesHeldBy(text: string): number {
  return 8000 + 1400 * text.split("{").length + 2 * text.length;
}

/**
 * The gate knows a schema that it has compiled by its identity, but requests, servers and logs bring theirs as new objects
 * each time. This gives one object for each text. Past its bound, it forgets those that were used longest ago.
 */
export class SchemaCache {
  private readonly byText = new Map<string, { schema: object; bytes: number }>();
  private bytes = 0;

  /** Takes all the schemas of one turn. They stay whatever their size, or a large set would be compiled for every turn. */
  known(schemas: readonly unknown[]): object[] {
    // Servers leave the schema out, or leave it empty, for a tool without parameters.
    const texts = schemas.map((schema) => JSON.stringify(schema ?? {}));
    const found = texts.map((text) => this.use(text === "{}" ? '{"type":"object"}' : text));
    const inUse = new Set(found);
    for (const [text, { schema, bytes }] of this.byText) {
      if (this.bytes <= MOST_BYTES || inUse.has(schema)) break;
      this.byText.delete(text);
      this.bytes -= bytes;
    }
    return found;
  }

  private use(text: string): object {
    const entry = this.byText.get(text) ?? { schema: JSON.parse(text), bytes: bytesHeldBy(text) };
    // A map keeps the order in which its keys were set.
    if (!this.byText.delete(text)) this.bytes += entry.bytes;
    this.byText.set(text, entry);
    return entry.schema;
  }
}
