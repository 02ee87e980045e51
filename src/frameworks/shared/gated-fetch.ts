const ENFORCES = /* @__PURE__ */ Symbol.for("toolgate.fetch");

/** Marks a `fetch` that lets only checked calls through, so that an entry can tell that a client has the gate. */
export function markGated<Fetch extends object>(fetch: Fetch): Fetch {
  return Object.defineProperty(fetch, ENFORCES, { value: true });
}

export function isGatedFetch(fetch: unknown): boolean {
  return typeof fetch === "function" && ENFORCES in fetch;
}
