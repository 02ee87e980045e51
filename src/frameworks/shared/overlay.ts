/**
 * The same object to all who look at it, whatever its class, but for the given members. Its other methods stay bound to the
 * original, since they may use private fields.
 */
export function overlay<Target extends object>(
  target: Target,
  members: Record<PropertyKey, unknown>,
): Target {
  // A proxy may not hide a member of a frozen object.
  return new Proxy(Object.isFrozen(target) ? Object.create(target) : target, {
    get(_, key) {
      if (Object.hasOwn(members, key)) return members[key];
      const member: unknown = Reflect.get(target, key);
      return typeof member === "function" && key !== "constructor" ? member.bind(target) : member;
    },
  });
}
