import { loopback } from "../support/loopback.js";
import { CAP, gate } from "./exchange.js";
import { requests } from "./wires/requests.js";

export const call = (command, id = "call_1", more = {}) => ({
  id,
  name: "run",
  text: JSON.stringify({ command, ...more }),
});
export const UNKNOWN = { id: "call_1", name: "nothing", text: "{}" };

/** A loop on a server that plays `script`, and then answers in words. A turn may be a function of the request. */
export async function loopOn(
  wire,
  mode,
  script,
  {
    options = {},
    fields = {},
    history = [wire.user("Go.")],
    using = gate,
    offer = (tools) => tools,
    sender,
  } = {},
) {
  const server = await loopback((body, index) => {
    const given = typeof script[index] === "function" ? script[index](body) : script[index];
    if (given?.chunks) return given;
    const { calls = [], hangs, ...rest } = given ?? {};
    const reason = wire.reasons[calls.length > 0 ? "calls" : "text"];
    return {
      ...wire[mode]({ calls, reason, tokens: 7, isDropped: hangs, ...rest }),
      ending: hangs && "hang",
    };
  });
  const { build, send } = requests[wire.name](server.url, mode === "streamed");
  const steps = wire.adapter.steps(
    using,
    (tools) => ({ ...build(history, offer(tools), CAP), ...fields }),
    sender?.(server.url) ?? send,
    options,
  );
  const [ran, rounds] = [[], []];
  async function finish(handler = () => "done", runOptions?) {
    for await (const step of steps) {
      rounds.push(step.round);
      const noting = (args, context) => ran.push(args.command) && handler(args, context);
      history.push(...(await step.run(noting, runOptions)));
    }
    return rounds.map(({ action }) => action);
  }
  return { server, steps, history, ran, rounds, finish };
}
