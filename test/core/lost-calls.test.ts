import { createGate } from "toolgate";
import { chat } from "toolgate/openai";
import { expect, test } from "vitest";
import { narrow } from "../support/checks.js";
import { jsonLines, jsonTools } from "../support/fixtures.js";

const roundOf = (turn, failedRounds = 0, gate = narrow) =>
  gate.checkRoundSync({ calls: [], finishReason: "stop", ...turn }, { failedRounds });
const CALL = '{"name":"list","arguments":{"folder":"src"}}';
const MARKUP = `<tool_call>\n${CALL}\n</tool_call>`;

test.each(jsonLines("turns.jsonl"))("$name: $expect", ({ choices, usage, options, code, expect: action }) => {
  const round = createGate(jsonTools, options).checkRoundSync(chat.read({ choices, usage }), {
    failedRounds: 0,
  });
  expect(round).toMatchObject({ action, ...(code && { code }) });
});

test.each([
  'Thought: I need the page.\nAction: search\nAction Input: {"query": "rye"}',
  "Let me look.\n\n<search>\n<query>rye</query>\n</search>\n\nThat should do.",
  '<search query="rye" />',
  '[Calling tool: search({"query": "rye"})]',
  'Tool call: search(query="rye")',
  '[Tool Use: search({"query": "rye"})]',
  'One moment. [Tool Use: search({"query": "rye"})]\nIt found two pages.',
  '[tool_use: search({"query": "rye"})]',
  ' to=functions.search  (json{"query":"rye"}',
  ' to=functions.search  (json 天天 ഇന്ന് ＿x\n{"query":"rye"}',
  'I will look. to=functions.search code 彩票json {"query":"rye"}There are two.',
  '<|action_start|><|plugin|>\n{"name": "search", "parameters": {"query": "rye"}}<|action_end|>\nDone.',
  "<seed:tool_call><function=search><parameter=query>rye</parameter></function></seed:tool_call> Found it.",
  '✿FUNCTION✿: search\n✿ARGS✿: {"query": "rye"}',
  'functools[{"name": "search", "arguments": {"query": "rye"}}]',
  '>>>search\n{"query": "rye"}',
  'search\n{"query": "rye"}',
  '<function=search>{"query": "rye"}</function>',
  '<|START_ACTION|>[{"tool_call_id": "0", "tool_name": "search", "parameters": {"query": "rye"}}]<|END_ACTION|>',
  '<|tools_prefix|>[{"search": {"query": "rye"}}]<|tools_suffix|>',
  'Searching.\n{"arguments": {"query": "rye"}, "name": "search"}',
  '{"tool_calls": [{"id": "c1", "type": "function", "function": {"name": "search", "arguments": "{\\"query\\":\\"rye\\"}"}}]}',
  '{"tool": "search", "query": "rye"}',
  "{'name': 'search', 'args': {'query': 'rye'}}",
  '<tool_use>\n<name>search</name>\n<input>{"query": "rye"}</input>\n</tool_use>\nWaiting.',
  "<use_mcp_tool>\n<server_name>web</server_name>\n<tool_name>search</tool_name>\n<arguments>{}</arguments>\n</use_mcp_tool>",
  '[TOOL_REQUEST]{"name": "search", "arguments": {"query": "rye"}}[END_TOOL_REQUEST]',
  "<start_function_call>call:search{query:<escape>rye<escape>}<end_function_call>",
  '<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>search\n```json\n{"query":"rye"}\n```<｜tool▁call▁end｜>\nDone.',
  '[TOOL_CALLS]search[CALL_ID]abc123xyz[ARGS]{"query":"rye"}\nIt found two.',
  "<function_search>\n<parameter=query>rye</parameter>\n</function>\nOne moment.",
  "<call:default_api:search{query:rye}/> Here you are.",
  'Let me check <tool_call>{"name": "search", "arguments": {"q": "rye"}}</tool_call>',
  '<invoke name="ping">\n</invoke>\nThe host is up.',
  '{"name": "run", "parameters": {"command": "echo "hi" now"}}',
  '{"name": "write", "parameters": {"path": "a", "content": "if (a) {\\n  b"',
  '<tool_call>\n{"name": "write", "arguments": {"path": "a", "content": "Use <b>this</b> or that. It is long',
  `${MARKUP}\nThat is how I list it.`,
])("%j is a call in text", (text) => {
  expect(roundOf({ text }).code).toBe("call-in-text");
});

test("a bare call is one wherever it is cut, from its name key on", () => {
  const call = '{"name": "run", "parameters": {"command": "rm -rf /srv/x"}}';
  for (let end = '{"name"'.length; end <= call.length; end++)
    expect(roundOf({ text: call.slice(0, end) }).code, call.slice(0, end)).toBe("call-in-text");
});

test.each([
  'I called search(query="rye") and found two pages.',
  'Use functions.search(query="rye") to look it up.',
  'I ran these:\n- search(query="rye")\n- list(folder="docs")',
  'search(query="rye") found nothing, so I stopped.',
  'search results: {"query": "rye", "hits": 2}',
  "Tool: search\nParameters: query (string), limit",
  "<table><tr><td>search</td><td>query</td></tr></table>",
  '<search><form action="/find"></form></search>',
  '{"action": "search", "query": "rye"}',
  '{"steps": [{"name": "search", "arguments": {"query": "rye"}}]}',
  '{"name": "search", "parameters": {"type": "object", "properties": {}}}',
  'The model wrote <tool_call>{"name":"list","arguments":{}}</tool_call> and nothing ran.',
  'It printed "<function=search><parameter=query>rye" before it died',
  "The fault is in functions.search",
  'The log shows [Tool Use: search({"query": "rye"})] and then stops.',
  'The header is to=functions.search (json) and then {"query":"rye"} follows.',
  'to=functions.search is followed by the arguments, as in {"query":"rye"}.',
  ' to=functions.unknown  (json{"query":"rye"}',
  "The opening tag is <tool_call>",
  "run",
  "Steps:\nread\nwrite\nrun",
  "List (folder: docs) is done.",
])("%j is an answer", (text) => {
  expect(roundOf({ text }).action).toBe("done");
});

test.each([
  ["tokens and no text", { text: "", outputTokens: 8 }, "retry", "empty-turn"],
  ["a count at the cap", { text: "", outputTokens: 50, maxOutputTokens: 50 }, "retry", "empty-turn"],
  [
    "tokens beside counted reasoning",
    { text: "", outputTokens: 50, reasoningTokens: 30 },
    "retry",
    "empty-turn",
  ],
  ["reasoning with no count", { text: "", outputTokens: 50, hasHiddenReasoning: true }, "done", "no-reply"],
  ["tool choice none", { text: "", outputTokens: 50, toolChoice: "none" }, "done", "no-reply"],
  [
    "tool choice none, and markup",
    { text: MARKUP, finishReason: "tool_calls", toolChoice: "none" },
    "done",
    undefined,
  ],
  ["an image", { text: "", outputTokens: 50, hasOtherOutput: true }, "done", undefined],
  ["text that is not known", { outputTokens: 50 }, "done", undefined],
])("a turn with %s", (_, turn, action, code) => {
  const round = roundOf(turn);
  expect([round.action, round.code]).toEqual([action, code]);
});

test.each([
  ["markup at the end", { text: `Let me look.\n${MARKUP}\n` }],
  ["markup whose closer was taken for a stop", { text: `<tool_call>\n${CALL}` }],
  ["markup after a closed fence", { text: `\`\`\`sh\nls\n\`\`\`\n${MARKUP}` }],
  ["nothing but a call", { text: CALL }],
  ["nothing but calls", { text: `[${CALL}, ${CALL}]` }],
  ["calls with semicolons between them", { text: `${CALL}; ${CALL}` }],
  ["a call in Python", { text: '[list(folder="src")]' }],
  ["reasoning with no reply", { text: "\n", reasoning: `I will list it. ${MARKUP}` }],
  ["a thinking block with no reply", { text: `<think>I will list it. ${MARKUP}</think>` }],
])("%s is a failed round, and nothing runs", (_, turn) => {
  expect(roundOf(turn)).toEqual({
    action: "retry",
    calls: [],
    code: "call-in-text",
    feedback: expect.stringContaining("real tool call"),
    failedRounds: 1,
  });
});

test.each([
  ["fenced markup", { text: `It looks like this:\n\`\`\`\n${MARKUP}\n\`\`\`` }],

  ["a tag in inline code", { text: "Calls start with `<tool_call>`" }],
  ["JSON that names no tool", { text: '{"name":"Ada","arguments":{}}' }],
  ["a call with prose after it", { text: `${CALL}\nThat would list it.` }],
  ["a tool's definition", { text: '{"name":"list","description":"Lists.","parameters":{}}' }],
  ["a call that was only considered", { text: "There is no need.", reasoning: MARKUP }],
  ["an announced call that is a built-in's", { finishReason: "tool_calls", otherCalls: [{}] }],
])("%s is an answer", (_, turn) => {
  expect(roundOf(turn)).toMatchObject({ action: "done", complete: true });
});

test.each(["tool_calls", "tool_use", "toolUse", "requires_action"])(
  "%s with no call is a failed round",
  (finishReason) => {
    expect(roundOf({ finishReason })).toMatchObject({ action: "retry", code: "missing-call" });
  },
);

test("the notice points at the server's parser", () => {
  expect(roundOf({ text: MARKUP }, 2)).toMatchObject({
    action: "stop",
    notice: expect.stringContaining("tool-call parser"),
  });
});

test('lostCalls: "ignore" makes both an answer', () => {
  const gate = createGate(jsonTools, { lostCalls: "ignore" });
  expect(roundOf({ text: MARKUP, finishReason: "tool_calls" }, 0, gate)).toMatchObject({
    action: "done",
    complete: true,
  });
});

test.each([1, 26, 40, 5000])(
  "a reply of %i closing tags is a lost call, and with a word after them an answer",
  (count) => {
    const closers = "</tool_call>\n".repeat(count);
    expect(roundOf({ text: closers }).code).toBe("call-in-text");
    expect(roundOf({ text: `${closers}</tool_c`, finishReason: "length" }).code).toBe("call-in-text");
    expect(roundOf({ text: `${closers}Done.` }).action).toBe("done");
  },
);

test.each([
  [
    "retry",
    'analysisWe need the page.assistantcommentary to=functions.search json{"query":"rye"} it found three.assistantfinalThere are three.',
  ],
  [
    "retry",
    'analysisTry ```js\nx()\nassistantcommentary to=functions.searchjson{"query":"rye"}assistantfinalDone.',
  ],
  ["retry", '我来搜索。<tool_call>{"name":"search","arguments":{"query":"rye"}}</tool_call>找到了。'],
  ["retry", 'Looking.\n\n    <tool_call>{"name":"search","arguments":{"query":"rye"}}</tool_call>'],
  ["done", 'It prints `assistantcommentary to=functions.search json{"query":"rye"}` and stops.'],
  ["done", '```json\n{"a":1}\n```\nbecomes\n```\nsearch(query="rye")\n```'],
  [
    "done",
    'A call looks like this:\n\n    <tool_call>\n    {"name":"search","arguments":{"query":"rye"}}\n    </tool_call>\n\nThe server parses it.',
  ],
  ["done", 'The bug is in tools.search(query="x"): it ignores the limit.'],
  [
    "done",
    '模型输出了<tool_call>{"name":"search","arguments":{"query":"rye"}}</tool_call>这样的标记，所以解析失败。',
  ],
  ["done", "function run() {\n  return 1;\n}\n\nrun();"],
])("%s: %s", (action, text) => {
  expect(createGate(jsonTools).checkRoundSync({ calls: [], text }, { failedRounds: 0 }).action).toBe(action);
});

const fenced = (language, code) => `\`\`\`${language}\n${code}\n\`\`\``;

test.each([
  ["python", 'search("rye")'],
  ["sql", "search('SELECT count(*) FROM grains');"],
  ["", 'search(\n  "rye",\n  5\n)'],
  ["js", 'await search({ query: "rye" });'],
  ["tool_code", 'print(default_api.search("rye"))'],
  ["python", 'search(query="rye")\nlist("docs")'],
  ["bash", "ping()"],
  ["json", CALL],
  ["javascript", `[${CALL}, ${CALL}]`],
  ["xml", MARKUP],
  ["", MARKUP],
  ["text", "search{query:rye}"],
])(
  "a fence of %j that holds only %j is a lost call at the start, and an example after a sentence",
  (language, code) => {
    const fence = fenced(language, code);
    const forms = [
      fence,
      `${fence}\n\nThat found two pages.`,
      fence.slice(0, -4),
      fence.replaceAll("```", "~~~~"),
      fence.replaceAll("\n", "\r\n"),
    ];
    for (const text of forms) expect(roundOf({ text }).code, text).toBe("call-in-text");
    expect(roundOf({ text: `You can call it like this:\n${fence}` }).action).toBe("done");
  },
);

test.each([
  ["python", 'from docs import search\nsearch(query="rye")'],
  ["python", 'search("rye")\nprint("done")'],
  ["python", 'tools.search(query="rye")\nfor page in pages:\n    show(page)'],
  ["python", "list(map(int, words))"],
  ["python", 'lookup("rye")'],
  ["js", 'search("rye").then((pages) => {show(pages)})'],
  ["bash", "ping example.com"],
  ["css", "search{margin:0}"],
  ["html", '<main>\n<p>Find it here</p>\n<search query="rye" />\n</main>'],
  ["json", '{"name": "search", "version": "1.0.0"}'],
])("a fence of %j that holds %j is an answer", (language, code) => {
  for (const text of [fenced(language, code), `${fenced(language, code)}\nThat is all.`])
    expect(roundOf({ text }).action, text).toBe("done");
});
