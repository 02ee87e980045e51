import { digest } from "../json/digest.js";
import type { ToolCall } from "../types.js";

/** No tool's name is spelled this long, and folding millions of characters would fill the heap. */
const LONGEST_SPELLING = 1024;
const LEGAL_EVERYWHERE = /^[A-Za-z_][\w-]{0,63}$/;
// gpt-oss leaks the rest of its header into the name: `ls<|channel|>commentary`.
const HARMONY_SUFFIX =
  /\s*<\|channel\|>(?:\s|commentary|analysis|final|json|code|<\|(?:channel|constrain|message)\|>)*$/;

/** The tool that a call names. Whatever a provider put there becomes a string. */
export function qualifiedName({ name, namespace }: ToolCall): string {
  const own = typeof name === "string" ? name : "";
  return namespace && typeof namespace === "string" ? `${namespace}.${own}` : own;
}

/**
 * The name under which a tool is advertised to an API that rejects its own. It ends in a digest of that name, so
 * `a.b` and `a/b` stay apart whatever other tools there are.
 */
export function legalName(name: string): string {
  if (LEGAL_EVERYWHERE.test(name)) return name;
  const start = name.slice(0, 56).replace(/[^\w-]/g, "_");
  return `${/^[A-Za-z_]/.test(start) ? "" : "_"}${start}_${digest(name).slice(-6)}`;
}

function fold(name: string): string {
  return name.trim().toLowerCase().replace(/[-.]/g, "_");
}

/** The names of a gate's tools, and which of them a call means. */
export class ToolNames {
  private byAdvertised: Map<string, string> | undefined;

  constructor(readonly all: readonly string[]) {}

  /** The tool that has this name, or is advertised under it. */
  find(sent: string): string | undefined {
    this.byAdvertised ??= new Map([
      ...this.all.map((name) => [legalName(name), name] as const),
      ...this.all.map((name) => [name, name] as const),
    ]);
    return this.byAdvertised.get(sent);
  }

  /** The one tool whose name differs only in white space, a `functions.` prefix, case, separators or a channel. */
  findRespelled(sent: string): string | undefined {
    if (sent.length > LONGEST_SPELLING) return undefined;
    const unprefixed = sent.trim().replace(/^functions\./i, "");
    if (HARMONY_SUFFIX.test(sent))
      return this.find(sent.replace(HARMONY_SUFFIX, "")) ?? this.find(unprefixed.replace(HARMONY_SUFFIX, ""));
    const spellings = [fold(sent), fold(unprefixed)];
    const matches = this.all.filter((name) =>
      [name, legalName(name)].some((one) => spellings.includes(fold(one))),
    );
    return matches.length === 1 ? matches[0] : undefined;
  }
}
