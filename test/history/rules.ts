// Each API's rules for a history, written from its documentation and sharing no code with `mend`.
import assert from "node:assert/strict";

const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);
const listOf = (content) => (Array.isArray(content) ? content : [{ type: "text", text: content }]);
const call = (id, name, args) => ({ is: "call", id, name, args });
const result = (id, name, body) => ({ is: "result", id, name, body: JSON.stringify(body) });
const OTHER = { is: "other" };
const THOUGHT = { is: "thought" };

function nonEmptyText(text) {
  assert.notEqual(text, "", "text must not be empty");
  return OTHER;
}

function nonEmptyList(list) {
  assert(list.length > 0, "a message must not be empty");
  return list;
}

/** `read` gives whether a message is the model's, and what it holds. It throws at a fault within the message. */
const APIS = {
  chat: {
    ids: /./,
    read({ role, content, tool_calls, tool_call_id }) {
      if (role !== "assistant")
        return [false, [role === "tool" ? result(tool_call_id, undefined, content) : OTHER]];
      assert(
        tool_calls ? tool_calls.length > 0 : typeof content === "string",
        "an assistant needs content or calls",
      );
      return [
        true,
        (tool_calls ?? []).map(({ id, function: one }) => call(id, one.name, JSON.parse(one.arguments))),
      ];
    },
  },
  responses: {
    ids: /^.{1,64}$/,
    names: /^[\w-]+$/,
    joins: () => true,
    isLoose: true,
    rejectsLoneThought: true,
    checkStart(items) {
      const [first] = items;
      const isOrphan = first?.id && (first.type === "function_call" || first.role === "assistant");
      assert(
        !isOrphan || !items.some(({ type }) => type === "reasoning"),
        "an item with an id needs its reasoning",
      );
    },
    read(item) {
      if (item.type === "function_call")
        return [true, [call(item.call_id, item.name, JSON.parse(item.arguments))]];
      if (item.type === "function_call_output")
        return [false, [result(item.call_id, undefined, item.output)]];
      return item.type === "reasoning" ? [true, [THOUGHT]] : [item.role === "assistant", [OTHER]];
    },
  },
  messages: {
    ids: /^[\w-]+$/,
    joins: () => true,
    rejectsLoneThought: true,
    read: ({ role, content }) => [
      role === "assistant",
      nonEmptyList(listOf(content)).map((block) => {
        if (block.type === "tool_use") return call(block.id, block.name, block.input);
        if (block.type === "tool_result") return result(block.tool_use_id, undefined, block.content);
        return block.type.endsWith("thinking") ? THOUGHT : nonEmptyText(block.text);
      }),
    ],
  },
  gemini: {
    joins: (held) => held.some(({ is }) => is === "call"),
    areTogether: true,
    inAnyPlace: true,
    needsUserFirst: true,
    read: ({ role, parts }) => [
      role === "model",
      nonEmptyList(parts).map(({ functionCall: sent, functionResponse: got }) => {
        if (got) assert(isObject(got.response) && got.name, "a response needs a name and an object");
        if (sent) return call(sent.id, sent.name, sent.args);
        return got ? result(got.id, got.name, got.response) : OTHER;
      }),
    ],
  },
  interactions: {
    ids: /./,
    joins: () => true,
    read(step) {
      if (step.type === "function_call") return [true, [call(step.id, step.name, step.arguments)]];
      if (step.type === "function_result") return [false, [result(step.call_id, undefined, step.result)]];
      return [step.type !== "user_input", [OTHER]];
    },
  },
  converse: {
    ids: /^[\w.:-]{1,64}$/,
    names: /^[\w-]{1,64}$/,
    areTogether: true,
    read: ({ role, content }) => [
      role === "assistant",
      nonEmptyList(content.filter((block) => !block.reasoningContent)).map(
        ({ toolUse, toolResult, text }) => {
          if (toolUse) return call(toolUse.toolUseId, toolUse.name, toolUse.input);
          return toolResult
            ? result(toolResult.toolUseId, undefined, toolResult.content)
            : nonEmptyText(text);
        },
      ),
    ],
  },
  ollama: {
    read({ role, content, tool_calls = [], tool_call_id, tool_name }) {
      if (role !== "assistant")
        return [false, [role === "tool" ? result(tool_call_id, tool_name, content) : OTHER]];
      return [true, tool_calls.map(({ id, function: one }) => call(id, one.name, one.arguments))];
    },
  },
};

/** Throws if the API would reject a history. Otherwise gives each call, with its result's JSON as `answer`. */
export function accepted(name, history) {
  const api = APIS[name];
  const turns = [];
  for (const [isModel, held] of history.map(api.read)) {
    const last = turns.at(-1);
    if (!isModel && !last) turns.push({ said: [], replies: [held] });
    else if (!isModel) last.replies.push(held);
    else if (last?.replies.length === 0 && api.joins?.(held)) last.said.push(...held);
    else turns.push({ said: [...held], replies: [] });
  }

  // A result with one call's id is never the answer of a call that has none.
  const knownIds = new Set(turns.flatMap(({ said }) => said.map(({ id }) => id)).filter(Boolean));
  api.checkStart?.(history);
  const calls = [];
  let hasSeenUser = false;
  for (const { said, replies } of turns) {
    const own = said.filter(({ is }) => is === "call");
    // Where a result may come late, an earlier call that still waits for one counts as part of this turn.
    checkCalls(api, [...calls.filter(({ answer }) => api.isLoose && !answer), ...own]);
    assert(!api.rejectsLoneThought || said.at(-1) !== THOUGHT, "something must follow reasoning");
    assert(!api.needsUserFirst || hasSeenUser || own.length === 0, "a user's turn must come before calls");
    hasSeenUser ||= replies.length > 0;
    calls.unshift(...own);
    const results = replies.flat().filter(({ is }) => is === "result");
    const near = api.areTogether ? (replies[0] ?? []) : replies.flat();
    const placed = api.inAnyPlace ? near : near.slice(0, results.length);
    assert(
      api.isLoose || results.every((one) => placed.includes(one)),
      "results must directly follow their turn",
    );
    // A result with a call's id chooses first, and one with an id that no call has chooses last.
    const rank = ({ id }) => (knownIds.has(id) ? 0 : id ? 2 : 1);
    for (const one of results.toSorted((left, right) => rank(left) - rank(right))) {
      const fits = (sent) =>
        one.id && (sent.id || knownIds.has(one.id)) ? sent.id === one.id : !api.ids && sent.name === one.name;
      const waiting = (api.isLoose ? calls : own).filter((sent) => !sent.answer && fits(sent));
      const answered = waiting.find((sent) => sent.id === one.id) ?? waiting[0];
      assert(answered, "each result needs a call");
      answered.answer = one.body;
    }
  }
  assert(
    calls.every(({ answer }) => answer),
    "each call needs a result",
  );
  return calls;
}

function checkCalls({ ids, names = /./ }, calls) {
  const given = calls.map(({ id }) => id).filter(Boolean);
  assert.equal(new Set(given).size, given.length, "ids must differ within a turn");
  for (const { id, name, args } of calls) {
    if (ids) assert.match(id ?? "", ids);
    assert.match(name, names);
    assert(isObject(args), "arguments must be an object");
  }
}

export function isAccepted(name, history) {
  try {
    return Boolean(accepted(name, history));
  } catch {
    return false;
  }
}
