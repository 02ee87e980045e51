// A router would take a refused `done` for a real one, and may never send the agent again. So a failed round is tried
// again within the agent's own step, and only a good round or a stop comes out.
import type { Agent, AgentResult, Message, StateData } from "@inngest/agent-kit";
import * as kit from "../../kit.js";
import { missingMember } from "../shared/private-members.js";
import { FIRST_TRY, Inference, type Parsers } from "./inference.js";
import { DecidedOutput } from "./output.js";
import { ANY_OBJECT, type Schemas, schemaOf } from "./schemas.js";
import { wrapMethod } from "./wrap-method.js";

type AnyAgent = Agent<StateData>;

/** agent-kit gives the hooks of one `agent.run` the same `network`, also to an agent that is in none. */
const byNetwork = new WeakMap<object, AgentRun>();

/** What the gate knows in one `agent.run`, which may ask the model several times. */
export class AgentRun {
  private inference: Inference | undefined;
  private failedRounds = 0;
  private decided: DecidedOutput | undefined;

  private constructor(
    private readonly agent: AnyAgent,
    private readonly entry: kit.Entry,
    private readonly schemas: Schemas,
    private readonly onStop: (notice: string) => void,
  ) {}

  /** For `onStart`. It throws now if the gate could not do its work. */
  static start(
    agent: AnyAgent,
    network: object,
    { entry, schemas, onStop }: { entry: kit.Entry; schemas: Schemas; onStop(notice: string): void },
  ): void {
    if (byNetwork.has(network)) return;
    if (typeof kit.fieldsOf(agent).performInference !== "function") missingInference();
    wrapMethod(agent, "performInference", (perform, args) => {
      const run = args.map((one) => byNetwork.get(one as object)).find(Boolean);
      return run ? run.infer(args[0] as Parsers, perform as () => Promise<AgentResult>) : perform();
    });
    const run = new AgentRun(agent, entry, schemas, onStop);
    // A broken schema from an MCP server costs only its own tool.
    entry.checkSetup(run.tools().filter(([name]) => !agent.tools.get(name)?.mcp));
    byNetwork.set(network, run);
  }

  /** For `onResponse`. It leaves in the result only the calls that may run. */
  static async decide(network: object, result: AgentResult): Promise<void> {
    const run = byNetwork.get(network) ?? hookReplaced("onStart");
    if (!run.decided) await run.decide(run.inference ?? missingInference(), result);
  }

  private async decide(inference: Inference, result: AgentResult): Promise<void> {
    const { turn, parsed } = inference.take() ?? missingInference();
    const decision = await this.entry.decide(this.tools(), turn, {
      failedRounds: this.failedRounds,
      offers: inference.retry.offers,
      model: turn.model,
    });
    if (this.entry.isObserving) return;
    this.decided = new DecidedOutput(parsed, turn.calls, decision);
    result.output = this.decided.toRun();
  }

  /** @param attempt Asks the model, calls `onResponse`, and runs the calls that it leaves. */
  private async infer(parsers: Parsers, attempt: () => Promise<AgentResult>): Promise<AgentResult> {
    if (typeof parsers.requestParser !== "function" || typeof parsers.responseParser !== "function")
      missingInference();
    this.inference ??= new Inference(parsers, this.schemas, this.entry.isObserving);
    if (this.entry.isObserving) return attempt();

    const { inference } = this;
    inference.retry = FIRST_TRY;
    this.failedRounds = 0;
    /** The text of failed rounds, and the calls that ran in them, each with its result. */
    const kept: Message[] = [];
    for (;;) {
      const result = await attempt();
      const decided = this.decided ?? hookReplaced("onResponse");
      this.decided = undefined;
      const { round, calls, note } = decided.decision;
      const output = decided.toStore(result.output);
      if (round.action !== "retry") {
        if (round.action === "stop") this.onStop(round.notice);
        result.output = [...kept, ...output];
        return result;
      }
      kept.push(...output, ...result.toolCalls);
      this.failedRounds = round.failedRounds;
      inference.retry = {
        messages: [...inference.retry.messages, ...decided.toRetry(result.toolCalls)],
        offers: (note ?? calls.find((call) => call.note)?.note)?.offers ?? [],
      };
    }
  }

  private tools(): kit.EntryTool[] {
    return Array.from(this.agent.tools, ([name, tool]) => [
      name,
      schemaOf(tool, this.schemas) ?? { schema: ANY_OBJECT },
    ]);
  }
}

function missingInference(): never {
  missingMember("the method performInference of an Agent", "@inngest/agent-kit");
}

function hookReplaced(hook: string): never {
  throw new TypeError(
    `toolgate: the gate's ${hook} was replaced, so no call could be checked. Pass your own as gateLifecycle({ lifecycle: { ${hook} } }).`,
  );
}
