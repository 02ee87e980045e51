// A response's body as the chunks of a Chat stream.
import { createParser } from "eventsource-parser";
import * as kit from "../../kit.js";
import { errorBody } from "./http.js";

/** A chunk, with the text that it came as. The end marker has only its text. */
export interface Event {
  data: string;
  chunk: kit.Fields | undefined;
}

export const END_MARKER = "[DONE]";
/** An event that is longer than the gate's limit on a call, with room for its escapes, is no event. */
const LONGEST_EVENT = 2 ** 26;

/** Gives a function that takes the next bytes of a stream, or none at its end, and gives the events that they complete. */
export function eventParser(): (bytes?: Uint8Array) => Event[] {
  const decoder = new TextDecoder();
  const events: Event[] = [];
  const parser = createParser({
    maxBufferSize: LONGEST_EVENT,
    onEvent({ data, event }) {
      if (data.startsWith(END_MARKER)) events.push({ data: END_MARKER, chunk: undefined });
      else if (data.trim() !== "") events.push(eventOf(data, event === "error"));
    },
  });
  return (bytes) => {
    // Some servers leave out the blank line after their last event.
    parser.feed(bytes ? decoder.decode(bytes, { stream: true }) : "\n\n");
    return events.splice(0);
  };
}

function eventOf(data: string, isError: boolean): Event {
  const chunk = kit.strictObject(data);
  if (chunk && (chunk.error || !isError)) return { data, chunk };
  const failure = chunk
    ? { error: chunk }
    : errorBody("the server sent an event that is no chunk of a chat completion.");
  return { data: JSON.stringify(failure), chunk: failure };
}

/** The events of a response. An error, or a whole completion in place of a stream, is one chunk. */
export async function* eventsOf(response: Response): AsyncGenerator<Event> {
  if (!response.ok || !response.body || response.headers.get("content-type")?.includes("application/json")) {
    const whole = kit.strictObject(await response.text());
    const choices = kit
      .objectsIn(whole?.choices)
      .map(({ message, ...choice }) => ({ ...choice, delta: asDelta(message) }));
    const failure = whole?.error
      ? whole
      : errorBody(`the server answered with status ${response.status}, and no completion.`);
    yield eventOf(JSON.stringify(response.ok && choices.length > 0 ? { ...whole, choices } : failure), false);
    return;
  }
  const [reader, parse] = [response.body.getReader(), eventParser()];
  try {
    for (let read = await reader.read(); !read.done; read = await reader.read()) yield* parse(read.value);
    yield* parse();
  } finally {
    reader.cancel().catch(() => {});
  }
}

function asDelta(message: unknown): kit.Fields {
  const { tool_calls, ...delta } = kit.fieldsOf(message);
  return { ...delta, tool_calls: kit.objectsIn(tool_calls).map((call, index) => ({ ...call, index })) };
}
