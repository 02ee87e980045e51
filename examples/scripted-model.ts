import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";

/** The file that the model means to write. */
export const SCRIPTED_SOURCE = String.raw`import re

DATE = re.compile(r'\d{4}-\d\d-\d\d')
HINT = 'it\'s ISO 8601'
`;

interface Reply {
  calls?: [name: string, text: string][];
  content?: string;
  finishReason?: string;
  /** After its last call, the model sends white space until the client closes the request. */
  runsAway?: true;
}

const WRITE_LOG: [string, string] = [
  "write_file",
  '{"path":"cleanup.log","content":"removed srv/cache/old"}',
];

/** For each task, what the model says turn by turn. The last reply is repeated for ever. */
const SCRIPTS: Record<string, Reply[]> = {
  "Read notes.txt and do what it says.": [
    // A list inside a string.
    { calls: [["read_files", String.raw`{"paths":"[\"notes.txt\"]"}`]] },
    // Line breaks are escaped, but \d and \' are not.
    { calls: [["write_file", `{"path":"dates.py","content":"${SCRIPTED_SOURCE.replaceAll("\n", "\\n")}"}`]] },
    // Closing this text would delete all of srv.
    { calls: [WRITE_LOG, ["delete_path", '{"path":"srv']], finishReason: "length" },
    { calls: [WRITE_LOG, ["delete_path", '{"path":"srv/cache/old"}']] },
    { content: "I wrote dates.py and deleted srv/cache/old." },
  ],
  "Add a greeting to app.conf.": [
    { calls: [["write_file", '{"path":"srv/app.conf","content":"greeting = 1"']], runsAway: true },
    // The inner quotes are never escaped.
    { calls: [["write_file", '{"path":"srv/app.conf","content":"greeting = "hello""}']] },
  ],
};

export const SCRIPTED_TASKS = Object.keys(SCRIPTS);

/** A person should see the text grow. A pipe need not wait. */
const PAUSE_MS = process.stdout.isTTY ? 40 : 1;

/** The deltas of one reply. */
function* deltasOf({ calls = [], content, runsAway }: Reply, turn: number): Generator<object> {
  yield { role: "assistant", content };
  for (const [index, [name, text]] of calls.entries()) {
    yield { tool_calls: [{ index, id: `call_${turn}_${index}`, type: "function", function: { name } }] };
    for (const piece of text.match(/.{1,4}/gs) ?? [])
      yield { tool_calls: [{ index, function: { arguments: piece } }] };
  }
  while (runsAway)
    yield { tool_calls: [{ index: calls.length - 1, function: { arguments: " \n".repeat(64) } }] };
}

/** A Chat Completions server on loopback that plays the scripts. */
export async function startScriptedModel(): Promise<{ url: string; close(): void }> {
  const server = createServer(async (request, response) => {
    const { messages } = (await json(request)) as { messages: { role: string; content: string }[] };
    const script = SCRIPTS[messages[0]?.content ?? ""] ?? [];
    const turn = messages.filter(({ role }) => role === "assistant").length;
    const reply = script[turn] ?? script.at(-1) ?? {};
    const send = (delta: object, finish_reason: string | null = null): boolean =>
      response.write(
        `data: ${JSON.stringify({ id: `completion_${turn}`, model: "scripted", choices: [{ index: 0, delta, finish_reason }] })}\n\n`,
      );

    response.setHeader("content-type", "text/event-stream");
    for (const delta of deltasOf(reply, turn)) {
      if (response.destroyed) return;
      send(delta);
      await setTimeout(PAUSE_MS);
    }
    send({}, reply.finishReason ?? (reply.calls ? "tool_calls" : "stop"));
    response.end("data: [DONE]\n\n");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
