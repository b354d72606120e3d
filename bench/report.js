// What every part of the benchmark sums up and prints with.

/** @type {<T>(count: number, make: (n: number) => T) => T[]} */
export const times = (count, make) => Array.from({ length: count }, (_, n) => make(n));

/** @type {(samples: number[], share: number) => number} */
export const quantile = (samples, share) => samples.toSorted((a, b) => a - b)[Math.ceil(share * samples.length) - 1];

/** @type {(samples: number[]) => number} */
export const median = (samples) => quantile(samples, 0.5);

/**
 * One after the other, so that none slows another.
 * @type {<T>(count: number, take: (n: number) => Promise<T>) => Promise<T[]>}
 */
export async function sampled(count, take) {
  const samples = [];
  while (samples.length < count) samples.push(await take(samples.length));
  return samples;
}

/** @type {(action: () => Promise<unknown>) => Promise<number>} */
export async function elapsed(action) {
  const start = performance.now();
  await action();
  return performance.now() - start;
}

/** @type {(value: number) => string} */
export const figure = (value) => value.toLocaleString('en', { maximumFractionDigits: value < 10 ? 1 : 0 });

/** @type {(measure: string, ours: number, peer: string, theirs: number, target: number) => void} */
export function printRatio(measure, ours, peer, theirs, target) {
  const ratio = Number((ours / theirs).toPrecision(2));
  console.log(`| ${measure} | ${figure(ours)} | ${peer} ${figure(theirs)} | ${ratio} | ${target} |`);
}

/** @type {(title: string, columns: string[], rows: Record<string, (string | number)[]>) => void} */
export function printTable(title, columns, rows) {
  console.log(`\n| ${title} | ${columns.join(' | ')} |\n|${'---|'.repeat(columns.length + 1)}`);
  for (const [label, cells] of Object.entries(rows)) console.log(`| ${label} | ${cells.join(' | ')} |`);
}
