import { createGate } from "../dist/index.js";
import { chat } from "../dist/openai.js";
import { jsonTools } from "../test/support/fixtures.js";
import { judged, printTable } from "./report.js";
import { sourceText } from "./source.js";

const content = JSON.stringify(sourceText(40_000));
const one = (text, name = "write") => [[name, text]];

// Each row: the code of its refusal, what the model does, its calls, and the gate's limits.
const ROWS = [
  [
    "unknown-tool",
    "a 40 KB file for a tool that does not exist",
    one(`{"path":"a","content":${content}}`, "create"),
  ],
  ["undeclared-key", "the file under a wrong key", one(`{"path":"a","text":${content}}`)],
  [
    "expected-comma",
    "a bare quote in the file's first line",
    one(`{"path":"a","content":"say "hi" ${content.slice(1)}}`),
  ],
  ["duplicate-key", "two paths before the file", one(`{"path":"a","path":"b","content":${content}}`)],
  [
    "too-long",
    "the file, under a limit of 10,000 characters",
    one(`{"path":"a","content":${content}}`),
    { length: 10_000 },
  ],
  ["too-much-whitespace", "50,000 deltas of white space", one(`{"path":"a"${" ".repeat(400_000)}`)],
  ["too-many-calls", "2,001 calls", Array(2001).fill(["read", '{"paths":["a.txt"]}'])],
];

export async function earlyStops() {
  const table = [];
  for (const [code, story, calls, limits] of ROWS) {
    let read = 0;
    const chunk = (call) => ({ choices: [{ delta: { tool_calls: [call] } }] });
    function* chunks() {
      for (const [index, [name, text]] of calls.entries()) {
        yield chunk({ index, id: `call_${index}`, function: { name } });
        for (const delta of text.match(/.{1,8}/gs)) {
          read += delta.length;
          yield chunk({ index, function: { arguments: delta } });
        }
      }
    }
    const gate = createGate(jsonTools, { limits });
    const round = await gate.checkRound(await chat.readStream(chunks(), { gate }), { failedRounds: 0 });
    const length = calls.reduce((sum, [, text]) => sum + text.length, 0);
    table.push({
      Code: judged(`\`${code}\``, round.calls[0].error.code === code),
      "The model sends": story,
      Read: read.toLocaleString("en"),
      Saved: (length - read).toLocaleString("en"),
    });
  }
  printTable("Characters of arguments in a stream that is stopped early", table);
}
