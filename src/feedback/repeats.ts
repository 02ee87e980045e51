// For a model that sends the same calls again and again, and gets the same results.
import { quote } from "./quoting.js";

export function repeatFeedback(name: string, repeats: number, isStopping: boolean): string {
  const next = isStopping
    ? "The run has stopped."
    : "Repeating it will not help. Do something else, or answer in words and say what is in the way.";
  return `The call to ${quote(name)} did not run: you have repeated the same calls ${timesOf(repeats)}, with the same results. ${next}`;
}

export function repeatNotice(repeats: number): string {
  return `Stopped: the model kept repeating the same tool calls, which gave the same results ${timesOf(repeats)}. Nothing from its last attempt was run.`;
}

function timesOf(count: number): string {
  return count === 1 ? "once" : `${count} times in a row`;
}
