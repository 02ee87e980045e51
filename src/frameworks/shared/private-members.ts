// Where a framework has no public way to a check, an entry relies on a private member. docs/architecture.md lists them.

/** The versions that the tests run against, in which each such member is known to exist. */
export const TESTED = {
  "@inngest/agent-kit": "0.13",
  "@langchain/core": "1.5",
  "@modelcontextprotocol/sdk": "1.32",
  "@modelcontextprotocol/server": "2.6",
  "@openai/agents-core": "0.20",
  langchain: "1.6",
};

/** Throws for a private member that is not there, since going on without it would skip a check in silence. */
export function missingMember(member: string, ...packages: (keyof typeof TESTED)[]): never {
  const tested = packages.map((name) => `${name} ${TESTED[name]}`).join(" and ");
  throw new TypeError(
    `toolgate: the gate relies on ${member}, which the installed version lacks. It was tested with ${tested}. Install a tested version, or update toolgate.`,
  );
}
