import type { Path } from "../base/types.js";
import { isUnsafeEntry } from "./survey.js";
import { type JsonObject, owns, sameJson } from "./value.js";

export type Container = JsonObject | unknown[];

/** A path as a linked list, so that noting a place costs the same at any depth. */
export type Place =
  | {
      readonly parent: Place;
      readonly key: string | number;
      readonly depth: number;
      readonly isRepeated: boolean;
    }
  | undefined;

interface OpenContainer {
  readonly container: Container;
  readonly place: Place;
  readonly parent: OpenContainer | undefined;
}

export function pathOf(place: Place): Path {
  const path: Path = new Array(place?.depth ?? 0);
  for (let step = place; step; step = step.parent) path[step.depth - 1] = step.key;
  return path;
}

/** Builds a value from a scanner's reports. A member joins its container only when it is whole. */
export class Builder {
  /** The place of the value in hand or, between members, of their container. */
  place: Place = undefined;
  depth = 0;
  private open: OpenContainer | undefined = undefined;

  /** The innermost container that is not closed yet. */
  get container(): Container | undefined {
    return this.open?.container;
  }

  /** The key under which that container stands. */
  get containerKey(): string | number | undefined {
    return this.open?.place?.key;
  }

  /** Whether the key in hand has a value already. */
  get isRepeatedKey(): boolean {
    return this.place?.isRepeated === true;
  }

  startValue(): void {
    const { container } = this;
    if (Array.isArray(container)) this.startMember(container.length);
  }

  startMember(key: string | number): void {
    const isRepeated = typeof key === "string" && owns(this.container as JsonObject, key);
    this.place = { parent: this.open?.place, key, depth: this.depth, isRepeated };
  }

  endMember(): void {
    this.place = this.open?.place;
  }

  enter(isArray: boolean): void {
    this.open = { container: isArray ? [] : {}, place: this.place, parent: this.open };
    this.depth++;
  }

  leave(): Container {
    const { container, place, parent } = this.open as OpenContainer;
    this.open = parent;
    this.place = place;
    this.depth--;
    return container;
  }

  /** Puts a value in the open container, or gives the problem that keeps it out. A key keeps its first value. */
  store(value: unknown): "unsafe-key" | "duplicate-key" | undefined {
    const container = this.container as Container;
    if (Array.isArray(container)) {
      container.push(value);
      return undefined;
    }
    const key = this.place?.key as string;
    if (isUnsafeEntry(key, value)) return "unsafe-key";
    if (this.isRepeatedKey) return sameJson(container[key], value) ? undefined : "duplicate-key";
    container[key] = value;
    return undefined;
  }

  /** The value so far, with `unfinished` at the place in hand. Only the open containers are copied. */
  snapshot(unfinished: unknown): unknown {
    let value = unfinished;
    let { place } = this;
    for (let open = this.open; open; open = open.parent) {
      const { container } = open;
      // Not a spread, whose copy is slow to add a key to and slow to copy again.
      const copy = (
        Array.isArray(container) ? container.slice() : Object.assign({}, container)
      ) as JsonObject;
      if (value !== undefined && place && !place.isRepeated) copy[place.key] = value;
      value = copy;
      place = open.place;
    }
    return value;
  }
}
