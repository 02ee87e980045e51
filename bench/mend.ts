import { messages } from "../dist/anthropic.js";
import { converse } from "../dist/bedrock.js";
import { gemini, interactions } from "../dist/gemini.js";
import { createGate, runRound } from "../dist/index.js";
import { ollama } from "../dist/ollama.js";
import { chat, responses } from "../dist/openai.js";
import { jsonTools } from "../test/support/fixtures.js";
import { judged, printTable } from "./report.js";
import { sourceText } from "./source.js";
import { multipleOf } from "./timing.js";

const MOST_TIME = 5;
const gate = createGate(jsonTools);
const source = sourceText(40_000);
const name = "write";

/** For each API: its adapter, and a response with one call. */
export const APIS = {
  chat: [
    chat,
    (id, input) => ({
      choices: [
        {
          message: {
            role: "assistant",
            content: null,
            tool_calls: [{ id, type: "function", function: { name, arguments: JSON.stringify(input) } }],
          },
        },
      ],
    }),
  ],
  responses: [
    responses,
    (id, input) => ({
      output: [{ type: "function_call", call_id: id, name, arguments: JSON.stringify(input) }],
    }),
  ],
  messages: [messages, (id, input) => ({ content: [{ type: "tool_use", id, name, input }] })],
  gemini: [
    gemini,
    (id, args) => ({
      candidates: [{ content: { role: "model", parts: [{ functionCall: { id, name, args } }] } }],
    }),
  ],
  interactions: [
    interactions,
    (id, input) => ({ steps: [{ type: "function_call", id, name, arguments: input }] }),
  ],
  converse: [
    converse,
    (toolUseId, input) => ({
      output: { message: { role: "assistant", content: [{ toolUse: { toolUseId, name, input } }] } },
    }),
  ],
  ollama: [
    ollama,
    (id, input) => ({
      message: { role: "assistant", content: "", tool_calls: [{ id, function: { name, arguments: input } }] },
    }),
  ],
};

/** A history that a loop wrote, as it comes back from storage. Each call and result holds this much source. */
export async function historyOf([adapter, responseOf], count, length) {
  const history = adapter === gemini ? [{ role: "user", parts: [{ text: "Go." }] }] : [];
  for (let step = 0; history.length < count; step++) {
    const text = source.substr((step * 97) % 30_000, length);
    const turn = adapter.read(responseOf(`call_${step}`, { path: `src/${step}.ts`, content: text }));
    const round = gate.checkRoundSync(turn, { failedRounds: 0 });
    history.push(...adapter.reply(turn, round, await runRound(round, () => text)));
  }
  return JSON.parse(JSON.stringify(history));
}

/** One turn whose calls have one id and different names, followed by results that name none of them. */
function oneIdHistory(count) {
  const numbers = Array.from({ length: count }, (_, at) => at);
  const callOf = (at) => ({ id: "a", type: "function", function: { name: `tool_${at}`, arguments: "{}" } });
  return [
    { role: "assistant", content: null, tool_calls: numbers.map(callOf) },
    ...numbers.map((at) => ({ role: "tool", tool_call_id: "a", name: `other_${at}`, content: `${at}` })),
  ];
}

/** How many times as long the large history takes, which is ten times the size. */
async function growthOf(adapter, small, large) {
  const growth = await multipleOf(
    () => adapter.mend(small),
    () => adapter.mend(large),
    { rounds: 11, batchMs: 40 },
  );
  return judged(growth.toFixed(1), growth <= 30);
}

export async function mending() {
  const table = [];
  for (const [api, way] of Object.entries(APIS)) {
    const [adapter] = way;
    const row = { API: api };
    for (const length of [20, 400]) {
      const history = await historyOf(way, 1000, length);
      if (adapter.mend(history).changes.length > 0) throw new Error(`A sound history of ${api} was changed.`);
      const time = await multipleOf(
        () => JSON.stringify(history),
        () => adapter.mend(history),
        { rounds: 41 },
      );
      row[`Values of ${length} characters`] = judged(time.toFixed(2), time <= MOST_TIME);
    }
    table.push(row);
  }
  // Last, since large histories make the engine allocate in its old space from then on.
  for (const [index, way] of Object.values(APIS).entries()) {
    const [adapter] = way;
    const [small, large] = await Promise.all(
      [1000, 10_000].map(async (count) => (await historyOf(way, count, 20)).filter((_, at) => at % 3 > 0)),
    );
    table[index]["Ten times as many, a third lost"] = await growthOf(adapter, small, large);
  }
  printTable("mend on a sound history of 1,000 messages, as a multiple of JSON.stringify", table);
  printTable("mend on one turn whose calls have one id and different names", [
    {
      API: "chat",
      "3,000 calls, as a multiple of 300": await growthOf(chat, oneIdHistory(300), oneIdHistory(3000)),
    },
  ]);
}
