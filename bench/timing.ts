export const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];

/** Text that was built by joining is a rope, which the first reader would have to pay to flatten. */
export const flat = (text) => Buffer.from(text).toString();

/** Milliseconds for one call. Only a promise is awaited, so synchronous code pays for no microtask. */
export async function timeOf(task, times = 1) {
  const start = performance.now();
  for (let count = 0; count < times; count++) {
    const result = task();
    if (result instanceof Promise) await result;
  }
  return (performance.now() - start) / times;
}

/** Warms a task up, and finds how many calls fill a batch. */
async function batchSize(task, batchMs) {
  let times = 1;
  for (const end = performance.now() + 200; performance.now() < end; ) {
    times = Math.ceil(batchMs / (await timeOf(task, times)));
  }
  return times;
}

/** The median of a task's time over the baseline's. The two take turns, so that a slow moment hits both. */
export async function multipleOf(baseline, task, { rounds = 101, batchMs = 3 } = {}) {
  const [baseTimes, times] = [await batchSize(baseline, batchMs), await batchSize(task, batchMs)];
  const ratios = [];
  for (let round = 0; round < rounds; round++) {
    const base = await timeOf(baseline, baseTimes);
    ratios.push((await timeOf(task, times)) / base);
  }
  return median(ratios);
}
