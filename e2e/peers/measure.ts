// Times a peer from bytes in memory to JSON text.

import type { Page } from "./corpus.ts";

const TIMED_PASSES = 3;
/** A pass repeats a small set until it has read this much, so that one pause does not decide it. */
const PASS_BYTES = 3e6;

export async function measure(pages: Page[], read: (page: Page) => string | Promise<string>) {
  const bytes = pages.reduce((sum, page) => sum + page.bytes.length, 0);
  const rounds = Math.ceil(PASS_BYTES / bytes);
  const passTimes: number[] = [];
  const pageTimes = pages.map((): number[] => []);
  // Pass 0 warms the JIT.
  for (let pass = 0; pass <= TIMED_PASSES; pass++) {
    const passStart = performance.now();
    for (let round = 0; round < rounds; round++) {
      for (const [index, page] of pages.entries()) {
        const start = performance.now();
        await read(page);
        if (pass > 0) pageTimes[index].push(performance.now() - start);
      }
    }
    if (pass > 0) passTimes.push(performance.now() - passStart);
  }
  const medians = pageTimes.map((times) => percentile(times, 0.5));
  return {
    mbPerSecond: rounded((bytes * rounds) / 1e3 / percentile(passTimes, 0.5)),
    p95Ms: rounded(percentile(medians, 0.95)),
  };
}

/** By nearest rank. */
function percentile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1];
}

function rounded(value: number): number {
  return Math.round(value * 100) / 100;
}
