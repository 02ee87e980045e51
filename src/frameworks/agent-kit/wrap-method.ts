import * as kit from "../../kit.js";

type Method = (...args: unknown[]) => unknown;

const wrapped = new WeakMap<object, Set<string>>();

/**
 * Wraps a method of one object, unless it is wrapped already. Like the method, the wrapper is not enumerable.
 *
 * @param around Gets a function that makes the original call, and that call's arguments, which it may change first.
 */
export function wrapMethod(
  owner: object,
  name: string,
  around: (proceed: () => unknown, args: unknown[]) => unknown,
): void {
  const method = kit.fieldsOf(owner)[name] as Method;
  if (wrapped.get(owner)?.has(name)) return;
  wrapped.set(owner, new Set(wrapped.get(owner)).add(name));
  function value(this: unknown, ...args: unknown[]): unknown {
    return around(() => method.apply(this, args), args);
  }
  Object.defineProperty(owner, name, { value, writable: true, configurable: true });
}
