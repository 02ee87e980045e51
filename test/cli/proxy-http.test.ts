// The proxy as an HTTP intermediary, over real sockets.
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { brotliCompressSync, deflateSync, gzipSync } from "node:zlib";
import { describe, expect, test, vi } from "vitest";
import {
  CUT,
  callEvents,
  chatRequest,
  completion,
  event,
  GOOD,
  JSON_TYPE,
  SLOPPY,
  STREAM_TYPE,
} from "./chat.js";
import { open, send, serverThat } from "./http.js";
import { proxyTo } from "./run.js";

async function behindProxy(answer, ...args) {
  const server = await serverThat(answer);
  return { server, ...(await proxyTo(server.url, ...args)) };
}
const goodAnswer = (response) => response.writeHead(200, JSON_TYPE).end(completion(GOOD));
const errorIn = ({ status, text }) => `${status} ${JSON.parse(text).error.message}`;
const expectToServe = async (url) =>
  expect((await send(url, { body: chatRequest() })).text).toBe(completion(GOOD));

describe("both ends see what they would see without the proxy", () => {
  const upload = randomBytes(3_000_000);
  const packed = gzipSync("packed");
  const answers = {
    "a body": [
      200,
      { "content-type": "text/plain", "content-length": 2, "set-cookie": ["a=1", "b=2"] },
      "ok",
    ],
    "a compressed body": [200, { "content-encoding": "gzip", "content-length": packed.length }, packed],
    "no content": [204, { "access-control-allow-origin": "*" }],
    "no change": [304, { etag: '"1"' }],
    "an error": [429, { ...JSON_TYPE, "retry-after": 3 }, '{"error":"slow down"}'],
  };
  const requests = {
    GET: { method: "GET", path: "/v1/models?q=a%20b&r='x'", headers: { "accept-encoding": "zstd, gzip" } },
    HEAD: { method: "HEAD" },
    OPTIONS: {
      method: "OPTIONS",
      headers: { origin: "http://page.test", "access-control-request-method": "POST" },
    },
    "DELETE with a body": {
      method: "DELETE",
      path: "/api/delete",
      headers: { "content-length": 2 },
      body: "{}",
    },
    "an empty POST": { path: "/v1/batches/1/cancel" },
    "an upload": {
      path: "/v1/files",
      headers: { "content-type": "multipart/form-data; boundary=x" },
      body: upload,
    },
    "bytes with no type": { method: "PUT", path: "/api/blobs/a%2Fb/../c", body: upload },
    "a compressed upload": { path: "/v1/files", headers: { "content-encoding": "gzip" }, body: packed },
  };

  test.each(Object.keys(requests))("%s", async (name) => {
    let answer = [];
    const { server, url } = await behindProxy((response) => {
      response.sendDate = false;
      response.writeHead(answer[0], { date: "Thu, 01 Jan 2026 00:00:00 GMT", ...answer[1] }).end(answer[2]);
    });
    for (answer of Object.values(answers)) {
      const got = [await send(server.url, requests[name]), await send(url, requests[name])];
      const [bare, proxied] = server.requests.splice(0).map(({ closed, body, ...seen }, at) => ({
        seen: { ...seen, body: body.toString("base64") },
        got: got[at],
      }));
      expect(proxied).toEqual(bare);
    }
  });
});

test("headers about one connection go no further, in either direction", async () => {
  const { server, url } = await behindProxy((response) =>
    response
      .writeHead(200, { connection: "x-back", "x-back": "1", "keep-alive": "timeout=9", "x-kept": "1" })
      .end(),
  );
  const hop = {
    "x-hop": "1",
    te: "trailers",
    "proxy-authorization": "Basic x",
    upgrade: "h2c",
    expect: "100-continue",
  };
  const { headers } = await send(url, {
    path: "/a",
    headers: { connection: "Upgrade, X-Hop", ...hop },
    body: "{}",
  });
  expect(Object.keys(server.requests[0].headers).sort()).toEqual(["connection", "content-length", "host"]);
  expect(`${server.requests[0].body}`).toBe("{}");
  expect([headers["x-back"], headers["keep-alive"], headers["x-kept"]]).toEqual([undefined, undefined, "1"]);
});

describe("compressed chat", () => {
  test.each([
    ["gzip", gzipSync],
    ["deflate", deflateSync],
    ["br", brotliCompressSync],
    ["identity", Buffer.from],
  ])("is checked in %s, both ways", async (encoding, pack) => {
    const headers = { "content-encoding": encoding };
    const { server, url } = await behindProxy((response, { body }) => {
      const { stream } = JSON.parse(body);
      const bytes = pack(stream ? callEvents(SLOPPY) : completion(SLOPPY));
      response
        .writeHead(200, { ...(stream ? STREAM_TYPE : JSON_TYPE), ...headers, "content-length": bytes.length })
        .end(bytes);
    });
    for (const stream of [false, true]) {
      const got = await send(url, { headers, body: pack(chatRequest({ stream })) });
      expect([got.headers["content-encoding"], got.text]).toEqual([
        undefined,
        expect.stringContaining(JSON.stringify(GOOD)),
      ]);
    }
    expect(server.requests[0].headers).not.toHaveProperty("content-encoding");
  });

  test("is never invited in a form that could not be read", async () => {
    const { server, url } = await behindProxy(goodAnswer);
    for (const accepted of ["gzip,deflate", "zstd, br;q=0.5", "*"])
      await send(url, { headers: { "accept-encoding": accepted }, body: chatRequest() });
    expect(server.requests.map(({ headers }) => headers["accept-encoding"])).toEqual([
      "gzip,deflate",
      "br;q=0.5",
      "identity",
    ]);
  });

  test.each([
    ["zstd", "x", /^415 .*gzip, deflate or br/],
    ["gzip", "x", /^400 .*Content-Encoding/],
    ["gzip", gzipSync(Buffer.alloc(2 ** 26 + 1)), /^413 .*64 MiB/],
  ])("is turned down in a request that cannot be read, %#", async (encoding, body, error) => {
    const { server, url } = await behindProxy(goodAnswer);
    expect(errorIn(await send(url, { headers: { "content-encoding": encoding }, body }))).toMatch(error);
    expect(server.requests).toEqual([]);
  });

  test.each([
    ["zstd", /^502 /],
    ["gzip", /^aborted$/],
  ])("is an error in an answer that says %s and cannot be unpacked", async (encoding, error) => {
    const { url } = await behindProxy((response) =>
      response.writeHead(200, { ...JSON_TYPE, "content-encoding": encoding }).end(completion(CUT)),
    );
    expect(await send(url, { body: chatRequest() }).then(errorIn, ({ message }) => message)).toMatch(error);
  });
});

describe("a request goes to the one server", () => {
  test("whatever its target says", async () => {
    const other = await serverThat(goodAnswer);
    const { server, url } = await behindProxy(goodAnswer);
    const { host } = new URL(other.url);
    for (const path of [
      `${other.url}/a?b`,
      `//${host}/a`,
      `/\\${host}/a`,
      `/@${host}/a`,
      `${other.url}//${host}/a`,
    ])
      await send(url, { method: "GET", path });
    expect(errorIn(await send(url, { method: "OPTIONS", path: "*" }))).toMatch(/^400 /);
    await expect(once(open(url, { method: "CONNECT", path: host }).end(), "connect")).rejects.toThrow();
    expect(server.requests.map(({ url }) => url)).toEqual([
      "/a?b",
      `//${host}/a`,
      `/\\${host}/a`,
      `/@${host}/a`,
      `//${host}/a`,
    ]);
    expect(other.requests).toEqual([]);
  });

  test("whatever a redirect says, and no client is sent round the gate", async () => {
    const other = await serverThat(goodAnswer);
    let redirect = [];
    const { server, url } = await behindProxy((response) =>
      response.writeHead(redirect[0], { location: redirect[1] }).end(),
    );
    const outcomeOf = async (options, ...given) => {
      redirect = given;
      const { status, headers } = await send(url, options);
      return [status, headers.location];
    };
    const [download, chat] = [{ method: "GET", path: "/v1/files/1" }, { body: chatRequest() }];
    expect(await outcomeOf(download, 302, `${other.url}/a`)).toEqual([302, `${other.url}/a`]);
    expect(await outcomeOf(download, 302, `${server.url}/a?b`)).toEqual([302, "/a?b"]);
    expect(await outcomeOf(chat, 307, `${server.url}/v2/chat/completions`)).toEqual([
      307,
      "/v2/chat/completions",
    ]);
    expect(await outcomeOf(chat, 307, `${other.url}/v1/chat/completions`)).toEqual([502, undefined]);
    expect(await outcomeOf(chat, 303, "/results/1")).toEqual([502, undefined]);
    expect([server.requests.length, other.requests.length]).toEqual([5, 0]);
  });
});

test("on loopback, only a Host that means this machine is served", async () => {
  const { server, url } = await behindProxy(goodAnswer);
  const statusFor = async (host) => (await send(url, { method: "GET", headers: { host } })).status;
  for (const host of ["localhost:1", "LOCALHOST", "127.0.0.1:8787", "[::1]:1"])
    expect(await statusFor(host), host).toBe(200);
  for (const host of ["page.test", "127.0.0.1.page.test", "localhost.page.test:1", "192.0.2.1", "a b"])
    expect(await statusFor(host), host).toBe(403);
  expect(server.requests.map(({ headers }) => `http://${headers.host}`)).toEqual(Array(4).fill(server.url));
});

test.each([{}, { "transfer-encoding": "chunked" }])(
  "64 MiB pass, and a byte more gets 413, with %j",
  async (framing) => {
    const { server, url } = await behindProxy(goodAnswer);
    const headers = { ...framing, connection: "keep-alive", "content-type": "multipart/form-data" };
    const upload = (size) => send(url, { path: "/v1/files", headers, body: Buffer.alloc(size) });
    expect(errorIn(await upload(2 ** 26 + 1))).toMatch(/^413 .*64 MiB/);
    await upload(2 ** 26);
    expect(server.requests.map(({ body }) => body.length)).toEqual([2 ** 26]);
  },
);

test("a slow reader holds the server back, and then gets everything", async () => {
  const [piece, count] = [event({ content: "x".repeat(100_000) }), 600];
  let written = 0;
  const { url } = await behindProxy(async (response) => {
    response.writeHead(200, STREAM_TYPE);
    for (; written < count; written++) if (!response.write(piece)) await once(response, "drain");
    response.end(callEvents(GOOD));
  });
  const [response] = await once(open(url).end(chatRequest({ stream: true })), "response");
  for (let before = -1; before < written; await sleep(300)) before = written;
  expect(written).toBeLessThan(count / 2);
  const all = await text(response);
  expect([all.split(piece).length - 1, all.includes(JSON.stringify(GOOD))]).toEqual([count, true]);
});

describe("when one end goes away", () => {
  const half = (whole) => whole.slice(0, whole.length / 3);
  const points = [
    ["before the headers", true, () => {}],
    ["after the headers", true, (response) => response.writeHead(200, STREAM_TYPE).flushHeaders()],
    ["in the text", true, (response) => response.writeHead(200, STREAM_TYPE).write(event({ content: "a" }))],
    [
      "after a whole call",
      true,
      (response) => response.writeHead(200, STREAM_TYPE).write(`${callEvents(GOOD).split("\n")[0]}\n\n`),
    ],
    [
      "in a whole answer",
      false,
      (response) => response.writeHead(200, JSON_TYPE).write(half(completion(GOOD))),
    ],
  ];
  const cases = points.flatMap(([point, stream, begin]) =>
    ["in the first attempt", "in a retry"].map((attempt, retries) => ({
      point,
      attempt,
      retries,
      stream,
      begin,
    })),
  );

  /** A proxy whose server has come to that point, and waits there. */
  async function reach({ retries, stream, begin }) {
    let waiting = null;
    const proxy = await behindProxy((response, _, index) => {
      if (index > retries) return goodAnswer(response);
      if (index < retries)
        return response
          .writeHead(200, stream ? STREAM_TYPE : JSON_TYPE)
          .end((stream ? callEvents : completion)(CUT));
      begin(response);
      waiting = response;
    });
    const client = open(proxy.url).end(chatRequest({ stream }));
    const got = once(client, "response")
      .then(async ([response]) => `${response.statusCode} ${await text(response)}`)
      .catch(() => "broken");
    await vi.waitUntil(() => waiting, 30_000);
    await sleep(20);
    return { ...proxy, client, got, waiting };
  }

  test.each(cases)("a client that leaves $point, $attempt, closes the server's request", async (given) => {
    const { server, url, client, stop } = await reach(given);
    client.destroy();
    await server.requests.at(-1).closed;
    await expectToServe(url);
    expect(server.requests).toHaveLength(given.retries + 2);
    expect((await stop()).stderr).not.toContain("error");
  });

  test.each(cases)(
    "a server that dies $point, $attempt, is an error for the client, with no call",
    async (given) => {
      const { server, url, got, waiting, stop } = await reach(given);
      waiting.destroy();
      expect(await got).toMatch(/^(broken$|502 )/);
      await expectToServe(url);
      expect((await stop()).stderr.match(/error.*/g)).toEqual([
        expect.stringMatching(`${server.url} (broke off|failed): ECONNRESET`),
      ]);
    },
  );

  test("a client that leaves in its upload, or speaks no HTTP, reaches no server", async () => {
    const { server, url } = await behindProxy(goodAnswer);
    for (const sent of [
      "POST /v1/chat/completions HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\n{",
      "\x16\x03\x01",
    ])
      await once(connect(new URL(url).port, "127.0.0.1").end(sent).resume(), "close");
    await expectToServe(url);
    expect(server.requests).toHaveLength(1);
  });

  test("a server that is down gets 502 with its address", async () => {
    const gone = await proxyTo("http://127.0.0.1:0");
    const proxy = await proxyTo(gone.url);
    await gone.stop();
    const error = `the request to ${gone.url} failed: ECONNREFUSED. Check that the server is running`;
    expect(errorIn(await send(proxy.url, { body: chatRequest() }))).toContain(`502 toolgate: ${error}`);
    expect((await proxy.stop()).stderr).toContain(error);
  });

  test("a server that was named with https and has no TLS gets 502 with the remedy", async () => {
    const { url } = await proxyTo((await serverThat(goodAnswer)).url.replace("http:", "https:"));
    expect(errorIn(await send(url, { method: "GET" }))).toMatch(/^502 .*start its URL with http:/);
  });

  test.each([
    "no HTTP\r\n\r\n",
    "HTTP/1.1 999 Odd\r\n\r\n",
    "HTTP/1.1 101 Switching\r\nConnection: upgrade\r\nUpgrade: x\r\n\r\n",
    "HTTP/1.1 200 OK\r\nContent-Length: 1\r\nContent-Length: 2\r\n\r\nab",
  ])("a server that answers %j gets 502", async (raw) => {
    const { url } = await behindProxy((response, _, index) =>
      index === 0 ? response.socket.write(raw) : goodAnswer(response),
    );
    expect(errorIn(await send(url, { method: "GET" }))).toMatch(/^502 /);
    await expectToServe(url);
  });
});
