// Why the way to the model server failed, in words that say what to do.

const ADVICE: [codes: RegExp, advice: string][] = [
  [
    /^(ECONNREFUSED|EHOSTUNREACH|ENETUNREACH|ETIMEDOUT)$/,
    "Check that the server is running at that address.",
  ],
  [/^(ENOTFOUND|EAI_AGAIN)$/, "Check the server's name."],
  [/^(ECONNRESET|EPIPE)$/, "The server closed the connection, and its log may say why."],
  [/^EPROTO$/, "If the server has no TLS, start its URL with http://."],
  [
    /SELF_SIGNED|^UNABLE_TO_/,
    "To trust the server's certificate, set NODE_EXTRA_CA_CERTS to its issuer's file.",
  ],
];

/** A system error's code, such as ECONNREFUSED, says the most. When several addresses were tried, there is no message. */
export function reasonOf(error: unknown): string {
  const { code, message } = error as NodeJS.ErrnoException;
  const advice = ADVICE.find(([codes]) => codes.test(code ?? ""))?.[1];
  return advice ? `${code}. ${advice}` : `${code ?? message}.`;
}
