import type { Agent, AgentResult, Message, NetworkRun, StateData } from "@inngest/agent-kit";
import type { Schema } from "../../index.js";
import * as kit from "../../kit.js";
import { Inference } from "./inference.js";
import { type Decided, decidedOutput, noteIn } from "./output.js";

/** Options of `gateLifecycle`. */
export interface GateLifecycleOptions<State extends StateData = StateData> extends kit.FrameworkOptions {
  /** Your own hooks. `onResponse` runs after the gate, and sees only the calls that may run. */
  lifecycle?: Agent.Lifecycle<State> | undefined;
  /** By tool, a schema for those whose own agent-kit cannot find, such as Inngest 4's functions. */
  schemas?: Readonly<Record<string, Schema>> | undefined;
}

/** What the gate knows in one `agent.run`, which may ask the model several times. */
interface AgentRun {
  input: string;
  inference: Inference;
  /** The last response, until its calls have their results. */
  open?: { result: AgentResult; decided: Decided } | undefined;
  /** The note of the last round, if it failed. */
  note: kit.Note | undefined;
}

/**
 * Puts the gate into an agent of Inngest's agent-kit. Handlers get their schema's output, and a call that may not
 * run gets feedback as its result. Each agent of a network needs its own.
 *
 * @example
 * const agent = createAgent({ name, system, model, tools, lifecycle: gateLifecycle() });
 */
export function gateLifecycle<State extends StateData = StateData>({
  lifecycle: own = {},
  schemas = {},
  ...options
}: GateLifecycleOptions<State> = {}): Agent.Lifecycle<State> {
  const entry = new kit.Entry(options);
  entry.checkSetup(Object.entries(schemas).map(([name, schema]) => [name, { schema }]));
  // agent-kit gives the hooks of one run the same `network`, also to an agent that is in none.
  const runs = new WeakMap<object, AgentRun>();
  /** For a state whose last round stopped: the input that led there, which a router must not send the model again. */
  const stopped = new WeakMap<object, string>();

  return {
    ...own,

    async onStart(args) {
      const { agent, input = "" } = args;
      const network = args.network as NetworkRun<State>;
      const run = runs.get(network) ?? {
        input,
        inference: new Inference(network, schemas, entry),
        note: lastNote(agent, network),
      };
      runs.set(network, run);
      let history = args.history ?? [];
      if (run.note?.notice && stopped.get(network.state) === input)
        return { prompt: args.prompt, history, stop: true };
      // Between its iterations, agent-kit keeps only the model's last output. After a failed round the feedback is needed too.
      const last = run.open && closed(run, run.open.result);
      if (last && run.note) history = [...(last.history ?? []), ...last.output, ...last.toolCalls];
      run.inference.prepare(agent, run.note?.offers);
      return (await own.onStart?.({ ...args, history })) ?? { prompt: args.prompt, history, stop: false };
    },

    async onResponse(args) {
      const { agent, result } = args;
      const network = args.network as NetworkRun<State>;
      const run = runs.get(network) as AgentRun;
      await entry.enforce(async () => {
        const turn = run.inference.read(agent, result.raw);
        const { failedRounds = 0, offers } = run.note && !run.note.notice ? run.note : {};
        const decision = await entry.decide(run.inference.toolsOf(agent), turn, {
          failedRounds,
          offers,
          model: turn.model,
        });
        if (entry.isObserving) return;
        const decided = decidedOutput(result.output, turn.calls, decision);
        result.output = decided.toRun;
        Object.assign(run, { open: { result, decided }, note: decided.note });
        if (decided.note?.notice) stopped.set(network.state, run.input);
      });
      const passed = (await own.onResponse?.(args)) ?? result;
      if (run.open) run.open.result = passed;
      return passed;
    },

    async onFinish(args) {
      const result = closed(runs.get(args.network as object) as AgentRun, args.result);
      return (await own.onFinish?.({ ...args, result })) ?? result;
    },
  };
}

/** Once the handlers have run, each call goes back as the history should have it, beside its result. */
function closed(run: AgentRun, result: AgentResult): AgentResult {
  if (run.open) result.toolCalls = run.open.decided.restore(result.toolCalls);
  run.open = undefined;
  return result;
}

function lastNote(
  agent: { name: string },
  { state }: { state: { results: AgentResult[] } },
): kit.Note | undefined {
  const last = state.results.findLast(
    ({ agentName, output }) => agentName === agent.name && output.length > 0,
  );
  const messages: Message[] = last ? [...last.output, ...last.toolCalls] : [];
  return messages.map(noteIn).find(Boolean);
}
