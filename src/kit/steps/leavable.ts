/**
 * A generator that can be left while it waits. A plain one takes `return` only after its next `yield`, and ends in
 * silence once it has thrown.
 *
 * @param start Makes the generator from a signal that aborts when its reader leaves.
 */
export function leavable<Value>(
  start: (leaving: AbortSignal) => AsyncGenerator<Value, void, undefined>,
): AsyncGenerator<Value, void, undefined> {
  const leaving = new AbortController();
  const generator = start(leaving.signal);
  const plain = {
    next: generator.next.bind(generator),
    return: generator.return.bind(generator),
    throw: generator.throw.bind(generator),
  };
  let failure: { cause: unknown } | undefined;

  generator.next = async () => {
    if (failure)
      throw new TypeError(
        "toolgate: these steps have ended in an error. To go on, call steps again with the same history.",
        failure,
      );
    return plain.next().catch((cause: unknown) => {
      failure = { cause };
      throw cause;
    });
  };
  generator.return = (value) => {
    leaving.abort();
    return plain.return(value);
  };
  generator.throw = (error) => {
    leaving.abort();
    return plain.throw(error);
  };
  return generator;
}
