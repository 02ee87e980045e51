/** The names that an API accepts, unless its dialect says otherwise. */
export const PLAIN_NAME = /^[\w-]{1,64}$/;

/** What an API takes as a tool's name. */
export interface Naming {
  /** The names that it accepts. By default: letters, digits, `_` and `-`, and at most 64. */
  names?: RegExp;
  /** The names that all its servers and models accept, for `renameTools`. */
  safeNames?: RegExp;
  /** Tools are advertised under their own names even if `names` rejects them. */
  keepsToolNames?: boolean;
  /** A name may start with a namespace and a dot. */
  hasNamespaces?: boolean;
  /** The namespaces that it keeps for itself. */
  reservedNamespaces?: readonly string[];
}

/** The option of `tools`, `read` and `readStream` for an API whose servers differ in the names that they take. */
export interface RenameOptions {
  /** Advertise names that every server takes. Tell `read` too, so that feedback suggests those names. */
  renameTools?: boolean | undefined;
}

/** The names that are advertised as they are, namespace included. Nothing means all. */
export function acceptedNames(naming: Naming, options?: RenameOptions): RegExp | undefined {
  const { names = PLAIN_NAME, safeNames, keepsToolNames, hasNamespaces, reservedNamespaces = [] } = naming;
  if (options?.renameTools && safeNames) return safeNames;
  if (keepsToolNames) return undefined;
  if (!hasNamespaces) return names;
  const part = `(?:${names.source.replace(/^\^|\$$/g, "")})`;
  return new RegExp(`^(?:(?!(?:${reservedNamespaces.join("|")})\\.)${part}\\.)?${part}$`, names.flags);
}
