import { interactions } from "toolgate/gemini";
import { expect, test } from "vitest";

test("a system_input step is the client's", () => {
  const system = { type: "system_input", content: [{ type: "text", text: "Be brief." }] };
  const held = [system, { type: "function_result", call_id: "1", name: "run", result: "done" }];
  expect(interactions.mend(held, { serverHeld: true })).toEqual({ messages: held, changes: [] });
  const said = { type: "model_output", content: [{ type: "text", text: "Hi." }] };
  expect(interactions.read({ status: "completed", steps: [system, said] }).message).toEqual([said]);
});
