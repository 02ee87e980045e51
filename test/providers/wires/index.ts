import { chatWire } from "./chat.js";
import { converseWire } from "./converse.js";
import { geminiWire } from "./gemini.js";
import { interactionsWire } from "./interactions.js";
import { messagesWire } from "./messages.js";
import { ollamaWire } from "./ollama.js";
import { responsesWire } from "./responses.js";

export const wires = [
  chatWire,
  responsesWire,
  messagesWire,
  geminiWire,
  interactionsWire,
  converseWire,
  ollamaWire,
];

/** Each adapter, whole and streamed. */
export const wireModes = wires.flatMap((wire) =>
  ["whole", "streamed"].map((mode) => ({ name: wire.name, wire, mode })),
);
