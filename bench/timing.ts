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

/** For each task, the median of its time over the baseline's, each measured right after the other. */
export async function multiplesOf(baseline, tasks, { rounds = 101, batchMs = 3 } = {}) {
  const batches = new Map();
  for (const task of [baseline, ...tasks]) {
    // Warming up also finds how many calls fill a batch.
    let times = 1;
    for (const end = performance.now() + 150; performance.now() < end; ) {
      times = Math.ceil(batchMs / (await timeOf(task, times)));
    }
    batches.set(task, times);
  }
  const ratios = tasks.map(() => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, task] of tasks.entries()) {
      const base = await timeOf(baseline, batches.get(baseline));
      ratios[index].push((await timeOf(task, batches.get(task))) / base);
    }
  }
  return ratios.map(median);
}
