import { fieldsOf } from "../fields.js";

/**
 * Some data as it was at one time, to compare with later. It holds strings and bytes by reference, so taking one costs
 * nothing for their size.
 */
export class Snapshot {
  /** Every key and scalar in order, with a mark where each container ends. */
  private readonly leaves: unknown[] = [];

  constructor(data: unknown) {
    this.add(data);
  }

  equals({ leaves }: Snapshot): boolean {
    return leaves.length === this.leaves.length && leaves.every((leaf, at) => isSame(leaf, this.leaves[at]));
  }

  private add(value: unknown): void {
    if (typeof value !== "object" || value === null || isBytes(value)) {
      this.leaves.push(value);
      return;
    }
    if (Array.isArray(value)) for (const item of value) this.add(item);
    else
      for (const [key, member] of Object.entries(value)) {
        this.leaves.push(key);
        this.add(member);
      }
    this.leaves.push(END);
  }
}

const END = Symbol();

/** Bytes that were saved as JSON are `{ "0": 255 }`, or `{ type: "Buffer", data: [255] }`. */
function isBytes(value: object): boolean {
  const { 0: first, type } = fieldsOf(value);
  return ArrayBuffer.isView(value) || typeof first === "number" || type === "Buffer";
}

function isSame(left: unknown, right: unknown): boolean {
  if (Object.is(left, right)) return true;
  if (!(left instanceof Uint8Array && right instanceof Uint8Array)) return false;
  return left.length === right.length && left.every((byte, at) => byte === right[at]);
}
