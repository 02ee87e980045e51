import { isContainer, type JsonObject } from "../json/value.js";
import { MAPS } from "./node.js";

const ROOT = "schema:/root";
const DATA = ["const", "enum", "default", "examples"];
const NAMED = [...MAPS, "$defs", "definitions", "dependencies"];

/** Finds what a reference points at, inside one document. Nothing is ever fetched. */
export class References {
  private readonly bases = new Map<object, string>();
  private readonly targets = new Map<string, object>();
  private readonly dynamicAnchors: unknown[] = [];

  constructor(root: object) {
    this.targets.set(ROOT, root);
    this.index(root, ROOT, false);
  }

  resolve(reference: string, from: object): unknown {
    const [resource = "", fragment = ""] = locate(reference, this.bases.get(from) ?? ROOT);
    if (fragment !== "" && fragment[0] !== "/") return this.targets.get(`${resource}#${fragment}`);
    let target: unknown = this.targets.get(resource);
    for (const step of fragment.split("/").slice(1)) {
      const key = step.replaceAll("~1", "/").replaceAll("~0", "~");
      target = isContainer(target) && Object.hasOwn(target, key) ? (target as JsonObject)[key] : undefined;
    }
    return target;
  }

  /** Whether a dynamic reference could mean different schemas on different routes to it. */
  get hasRivalAnchors(): boolean {
    return new Set(this.dynamicAnchors).size < this.dynamicAnchors.length;
  }

  private index(value: unknown, outerBase: string, holdsNames: boolean): void {
    if (!isContainer(value) || this.bases.has(value)) return;
    const base = holdsNames ? outerBase : this.register(value as JsonObject, outerBase);
    this.bases.set(value, base);
    for (const [key, member] of Object.entries(value)) {
      if (holdsNames || !DATA.includes(key)) this.index(member, base, !holdsNames && NAMED.includes(key));
    }
  }

  private register(schema: JsonObject, outerBase: string): string {
    const [base = outerBase, draft7Anchor] =
      typeof schema.$id === "string" ? locate(schema.$id, outerBase) : [];
    if (!this.targets.has(base)) this.targets.set(base, schema);
    for (const anchor of [draft7Anchor, schema.$anchor, schema.$dynamicAnchor]) {
      if (anchor) this.targets.set(`${base}#${anchor}`, schema);
    }
    const dynamic = schema.$dynamicAnchor ?? schema.$recursiveAnchor;
    if (dynamic) this.dynamicAnchors.push(dynamic);
    return base;
  }
}

/** A reference's resource and decoded fragment, or nothing if it is no URI. */
function locate(reference: string, base: string): [string, string] | [] {
  try {
    const { href, hash } = new URL(reference, base);
    return [
      href.split("#")[0] as string,
      decodeURIComponent(hash.slice(1).replace(/%(?![\da-f]{2})/gi, "%25")),
    ];
  } catch {
    return [];
  }
}
