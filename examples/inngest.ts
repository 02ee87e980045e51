// An agent loop as a durable Inngest function. Inngest runs the function again from its start after each step,
// and gives it the finished steps' results as JSON.
import type { Inngest } from "inngest";
import type OpenAI from "openai";
import { type Gate, type Handlers, type Result, type Round, type Run, runRound } from "toolgate";
import { chat, type ProviderTurn } from "toolgate/openai";

const MAX_OUTPUT_TOKENS = 4096;
const MAX_TURNS = 25;

interface Agent<Call extends Run> {
  client: OpenAI;
  model: string;
  gate: Gate<Call>;
  handlers: Handlers<Call>;
}

/** A function that does the `task` of each `agent/asked` event. */
export function agentFunction<Call extends Run>(
  inngest: Inngest,
  { client, model, gate, handlers }: Agent<Call>,
) {
  return inngest.createFunction(
    { id: "agent", triggers: { event: "agent/asked" } },
    async ({ event, step }) => {
      const messages: OpenAI.ChatCompletionMessageParam[] = [{ role: "user", content: event.data.task }];

      for (let failedRounds = 0, turns = 1; turns <= MAX_TURNS; turns++) {
        const turn = (await step.run(`turn ${turns}`, async () => {
          const request = {
            model,
            messages,
            tools: chat.tools(gate),
            max_completion_tokens: MAX_OUTPUT_TOKENS,
          };
          return chat.read(await client.chat.completions.create(request), {
            maxOutputTokens: MAX_OUTPUT_TOKENS,
          });
        })) as ProviderTurn<OpenAI.ChatCompletionMessage>;

        // The gate is pure, so it needs no step: each replay gives the same verdicts.
        const round = await gate.checkRound(turn, { failedRounds });
        const results: Result[] = [];
        for (const [index, call] of round.calls.entries()) {
          // `runRound` makes a result of what a handler throws, so Inngest has nothing to retry.
          const run = () => runRound({ ...round, calls: [call] } as Round<Call>, handlers);
          const own =
            call.action === "run" ? await step.run(`turn ${turns}, call ${index + 1}`, run) : await run();
          results.push(...(own as Result[]));
        }
        messages.push(...chat.reply(turn, round, results));

        if (round.action === "done") return turn.text ?? "";
        if (round.action === "stop") return round.notice;
        failedRounds = round.failedRounds;
      }
      return `The model did not finish in ${MAX_TURNS} turns.`;
    },
  );
}
