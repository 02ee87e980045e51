import type * as kit from "../../kit.js";
import { asFirstAnswer, choiceWithCalls } from "./calls.js";
import { Channel, EventReader } from "./channel.js";
import { forAdapter, isEnd } from "./events.js";
import type { Exchange } from "./exchange.js";
import { sameBut } from "./response.js";

import { hasTurn } from "./whole.js";

/** The response as it is. The gate sees it pass, and reports before the client has its end. */
export async function observedResponse(exchange: Exchange, entry: kit.Entry): Promise<Response> {
  const report = (read: () => kit.ProviderTurn<unknown>): Promise<void> =>
    entry.observe(() => exchange.decide(read(), undefined));
  const answer = await exchange.send();
  if (answer.text !== undefined) {
    if (hasTurn(answer)) await report(() => exchange.read(answer.json as kit.Fields));
    return answer.response;
  }

  const channel = new Channel(exchange.request.signal);
  const events = new EventReader(answer.response, (bytes) => channel.write(bytes));
  channel.onClose = (reason) => events.close(reason);
  async function* chunks(): AsyncGenerator<kit.Fields> {
    let callsChoice: unknown;
    for (let event = await events.next(); event && !isEnd(event); event = await events.next()) {
      if (!event.chunk) continue;
      callsChoice ??= choiceWithCalls(event.chunk);
      yield asFirstAnswer(forAdapter(event, event.chunk), callsChoice);
    }
  }
  async function relay(): Promise<void> {
    const turn = await exchange.readStream(chunks());
    channel.throwIfLeft();
    await report(() => turn);
    while (await events.next());
  }
  channel.endAfter(relay());
  return sameBut(answer.response, channel.body);
}
