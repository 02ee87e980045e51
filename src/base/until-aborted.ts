/** Waits for something that may never come, such as a person's answer. It gives nothing once the signal aborts. */
export function untilAborted<Value>(
  pending: Value | PromiseLike<Value>,
  signal: AbortSignal | undefined,
): Promise<Value | undefined> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void => resolve(undefined);
    if (signal?.aborted) giveUp();
    signal?.addEventListener("abort", giveUp);
    Promise.resolve(pending)
      .then(resolve, reject)
      .finally(() => signal?.removeEventListener("abort", giveUp));
  });
}
