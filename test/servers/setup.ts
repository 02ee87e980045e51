// llama.cpp closes a connection after a stream without saying so, and a request that reuses it at once then fails.
const send = globalThis.fetch;
globalThis.fetch = (input, init) => {
  const headers = new Headers(init?.headers);
  headers.set("connection", "close");
  return send(input, { ...init, headers });
};
