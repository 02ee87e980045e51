// Every spelling of a tool's name: the one that an API is shown, and those that a call may use.
import { digest } from "../base/digest.js";
import type { ToolCall } from "../base/types.js";

/** No tool's name is spelled this long, and folding millions of characters would fill the heap. */
const LONGEST_SPELLING = 1024;
const LEGAL_NAME = /^[A-Za-z_][\w-]{0,63}$/;
const HEADER_WORD = String.raw`\s|commentary|analysis|final|json|code`;
const HEADER_TOKEN = String.raw`<\|(?:channel|constrain|message)\|>`;
// gpt-oss leaks the rest of its header into the name: `ls<|channel|>commentary`. Input bounded by LONGEST_SPELLING.
const HARMONY_SUFFIX = /* @__PURE__ */ new RegExp(
  String.raw`\s*<\|channel\|>(?:${HEADER_WORD}|${HEADER_TOKEN})*$`,
);

/** The tool that a call names. Whatever a provider put there becomes a string. */
export function qualifiedName({ name, namespace }: ToolCall): string {
  const own = typeof name === "string" ? name : "";
  return namespace && typeof namespace === "string" ? `${namespace}.${own}` : own;
}

/**
 * A tool's own name, a stand-in for APIs that reject that, and one with no hyphen either. A stand-in ends in a digest
 * of the name, so `a.b` and `a/b` stay apart whatever other tools there are.
 */
function spellingsOf(name: string): [own: string, legal: string, plain: string] {
  const start = name.slice(0, 56).replace(/[^\w-]/g, "_");
  const standIn = `${/^[A-Za-z_]/.test(start) ? "" : "_"}${start}_${digest(name).slice(-6)}`;
  const legal = LEGAL_NAME.test(name) ? name : standIn;
  return [name, legal, legal.includes("-") ? standIn.replaceAll("-", "_") : legal];
}

/** The name under which a tool is shown to an API that takes only `accepted` names. */
export function advertisedName(name: string, accepted: RegExp | undefined): string {
  if (!accepted || accepted.test(name)) return name;
  const [, legal, plain] = spellingsOf(name);
  return accepted.test(legal) ? legal : plain;
}

function fold(name: string): string {
  return name.trim().toLowerCase().replace(/[-.]/g, "_");
}

/** A tool, and one of the names under which it may have been shown. */
export interface Spelling {
  readonly name: string;
  readonly shown: string;
}

interface NameIndex {
  exact: Map<string, Spelling>;
  folded: Map<string, Spelling[]>;
}

/** The names of a gate's tools, and which of them a call means. */
export class ToolNames {
  private index: NameIndex | undefined;

  constructor(readonly all: readonly string[]) {}

  /** The tool that has this name, or is advertised under it. */
  find(sent: string): Spelling | undefined {
    return this.indexed().exact.get(sent);
  }

  /** The one tool whose name differs only in white space, a `functions.` prefix, case, separators or a channel. */
  findRespelled(sent: string): Spelling | undefined {
    if (sent.length > LONGEST_SPELLING) return undefined;
    const unprefixed = sent.trim().replace(/^functions\./i, "");
    if (HARMONY_SUFFIX.test(sent))
      return this.find(sent.replace(HARMONY_SUFFIX, "")) ?? this.find(unprefixed.replace(HARMONY_SUFFIX, ""));
    const [first, ...others] = [sent, unprefixed].flatMap(
      (one) => this.indexed().folded.get(fold(one)) ?? [],
    );
    return others.every(({ name }) => name === first?.name) ? first : undefined;
  }

  /** Built on first use: most calls have a tool's own name, and never come here. */
  private indexed(): NameIndex {
    if (this.index) return this.index;
    const exact = new Map(this.all.map((name) => [name, { name, shown: name }]));
    for (const name of this.all)
      for (const shown of spellingsOf(name)) if (!exact.has(shown)) exact.set(shown, { name, shown });
    const folded = new Map<string, Spelling[]>();
    for (const [shown, spelling] of exact)
      folded.set(fold(shown), [...(folded.get(fold(shown)) ?? []), spelling]);
    this.index = { exact, folded };
    return this.index;
  }
}
