import { GCProfiler, getHeapStatistics } from "node:v8";
import { createGate, createPreview, extendedRepairs, strictScreens } from "../dist/index.js";
import { chat } from "../dist/openai.js";
import { chained, merged, wide } from "../test/support/costly-schemas.js";
import { judged, printTable } from "./report.js";
import { flat, median, multipleOf } from "./timing.js";

// Ten is linear and a hundred is quadratic. Caches and the collector account for what lies just above ten.
const MOST_GROWTH = 30;

const object = (properties, more = {}) => ({ type: "object", properties, ...more });
const list = (items) => ({ type: "array", items });
const branch = (kind) =>
  object({ kid: { $ref: "#/$defs/node" }, n: { type: "integer" }, kind: { const: kind } });
const gate = createGate(
  {
    text: object({ v: { type: "string" } }),
    free: { type: "object", additionalProperties: { type: "integer" } },
    numbers: object({ v: list({ type: "number" }) }),
    layers: object({ v: object({ v: object({ v: list({ type: "string" }) }) }) }),
    tree: object(
      { v: { $ref: "#/$defs/node" } },
      { $defs: { node: { anyOf: ["a", "b", "c"].map(branch) } } },
    ),
  },
  { repairs: extendedRepairs, screens: strictScreens },
);

// Long enough that both sizes of a shape are past what the engine's parser is given, so both take one path.
const words = (count) => Array.from({ length: count }, (_, index) => String(index).padStart(32, "w"));
const layer = (inner) => JSON.stringify({ v: inner });
const chain = (depth) => (depth === 0 ? { n: "1", kind: "c" } : { kid: chain(depth - 1), kind: "c" });

function call(name, outcome, textOf) {
  return (scale) => {
    const sent = { name, arguments: flat(textOf(scale)) };
    const task = async () => {
      const { action, error } = await gate.check(sent);
      if ((error?.category ?? action) !== outcome) throw new Error(`Expected ${outcome} from ${name}.`);
    };
    return { task, length: sent.arguments.length };
  };
}

/** Cumulative deltas grow by the square of their text, so there it is their total that grows tenfold. */
const stream =
  (options?, isCumulative = false) =>
  (scale) => {
    const text = layer("x".repeat(isCumulative ? 5000 * Math.sqrt(scale) : 100_000 * scale));
    const pieces = text
      .match(/.{1,10}/g)
      .map((piece, at) => (isCumulative ? flat(text.slice(0, 10 * at + 10)) : piece));
    const chunk = (delta, finish_reason) => ({ choices: [{ index: 0, delta, finish_reason }] });
    const chunks = [
      chunk({ tool_calls: [{ index: 0, id: "1", function: { name: "text" } }] }),
      ...pieces.map((piece) => chunk({ tool_calls: [{ index: 0, function: { arguments: piece } }] })),
      chunk({}, "tool_calls"),
    ];
    const task = async () => {
      if ((await chat.readStream(chunks, options)).calls[0].arguments !== text)
        throw new Error("The stream was misread.");
    };
    return { task, length: pieces.reduce((sum, { length }) => sum + length, 0) };
  };

function onePush(scale) {
  const text = flat(`{"v":[${"0,{},".repeat(4000 * scale)}0]}`);
  return { task: () => createPreview().push(text), length: text.length };
}

function unknownCalls(scale) {
  const many = createGate(Object.fromEntries(words(100 * scale).map((name) => [name, { type: "object" }])));
  const turn = { calls: words(100 * scale).map((name) => ({ name: `x${name}x` })) };
  return { task: () => many.checkRound(turn, { failedRounds: 0 }), length: JSON.stringify(turn).length };
}

/** Compiles a schema, advertises it and checks a call against it. */
const schema = (build) => (scale) => {
  const text = JSON.stringify(build(scale));
  const task = () => {
    const own = createGate({ tool: JSON.parse(text) }, { strict: true });
    chat.tools(own);
    own.checkSync({ name: "tool", arguments: '{"v":{},"k0":1}' });
  };
  return { task, length: text.length };
};

/** Text that keeps a screen looking to its end, and that none refuses. */
const screened = (unit) =>
  call("text", "run", (scale) => layer(`a ${unit.repeat((300_000 * scale) / unit.length)}.`));

/** A reply that repeats a fragment of call markup, as a model does that is caught in a loop. */
const looping = (fragment) => (scale) => {
  const turn = { calls: [], text: flat(`${fragment.repeat((30_000 * scale) / fragment.length)} Done.`) };
  return { task: () => gate.checkRound(turn, { failedRounds: 0 }), length: turn.text.length };
};

const SHAPES = {
  "all escapes": call("text", "run", (scale) => `{"v":"${"f('\\d');\\n".repeat(50_000 * scale)}"}`),
  "a raw tab, then lines": call("text", "run", (scale) => `{"v":"\t${"a\\n".repeat(100_000 * scale)}"}`),
  "all backticks": call("text", "run", (scale) => `{"v":${"`".repeat(400_000 * scale)}}`),
  "many keys": call("free", "run", (scale) => `{${words(9000 * scale).map((key) => `"${key}":1`)}}`),
  "many bad items": call("numbers", "schema", (scale) => layer(words(9000 * scale))),
  "a long run of digits": call(
    "numbers",
    "imprecise-number",
    (scale) => `{"v":[${"7".repeat(400_000 * scale)}]}`,
  ),
  "three layers of stringified JSON": call("layers", "run", (scale) =>
    layer(layer(layer(JSON.stringify(words(9000 * scale))))),
  ),
  "a recursive union, discriminator last": call("tree", "run", (scale) => layer(chain(12 * scale))),
  "tags, for the screens": screened('<parameter name="a">b</parameter></v> c'),
  "control characters, for the screens": screened("$x\t_\b_ \0. \f"),
  "backslashes and brackets, for the screens": screened('"\\n"[a](b...&'),
  "a reply of closing tags": looping("</tool_call>\n"),
  "a reply of opening tags": looping("<tool_call> <a "),
  "a reply of bare calls, never closed": looping('text({"v": [\n'),
  "a stream of 10-character deltas": stream(),
  "the same, with previews and the gate": stream({ gate, onPreview() {} }),
  "the same, cumulative": stream({ gate, onPreview() {} }, true),
  "a preview of many values in one push": onePush,
  "unknown calls among as many tools": unknownCalls,
  "a schema of allOf": schema((scale) => merged(25 * scale)),
  "a schema of chained references": schema((scale) => chained(19 * scale, true)),
  "a schema of required keys": schema((scale) => wide(1000 * scale)),
};

/** Bytes allocated on the heap: its growth, plus what the collector freed meanwhile. */
async function allocation(task) {
  const profiler = new GCProfiler();
  profiler.start();
  const before = getHeapStatistics().used_heap_size;
  await task();
  const growth = getHeapStatistics().used_heap_size - before;
  const used = ({ heapStatistics }) => heapStatistics.usedHeapSize;
  return profiler
    .stop()
    .statistics.reduce((sum, { beforeGC, afterGC }) => sum + used(beforeGC) - used(afterGC), growth);
}

async function typicalAllocation(task) {
  const samples = [];
  for (let count = 0; count < 5; count++) samples.push(await allocation(task));
  return median(samples);
}

export async function scaling() {
  const table = [];
  for (const [name, build] of Object.entries(SHAPES)) {
    const [small, large] = [build(1), build(10)];
    const time = await multipleOf(small.task, large.task, { rounds: 11, batchMs: 40 });
    const memory = (await typicalAllocation(large.task)) / (await typicalAllocation(small.task));
    table.push({
      Shape: name,
      "Larger input, characters": large.length.toLocaleString("en"),
      Time: judged(time.toFixed(1), time <= MOST_GROWTH),
      Memory: judged(memory.toFixed(1), memory <= MOST_GROWTH),
    });
  }
  printTable("Cost of ten times the input", table);
}
