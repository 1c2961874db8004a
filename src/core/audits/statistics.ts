import { xoroshiro128plus } from "pure-rand/generator/xoroshiro128plus";
import { errorFunction, quantileSorted } from "simple-statistics";
import { z } from "zod";
import { advantagesOf } from "../scoring/advantages.ts";
import { sum } from "../scoring/formulas.ts";

export const estimateSchema = z.object({
  mean: z.number().nullable().describe("Null when there is nothing to take it from."),
  low: z.number().nullable().describe("With `high`, a 95% bootstrap interval over prompts."),
  high: z.number().nullable(),
});
export type Estimate = z.infer<typeof estimateSchema>;

const resamples = 2000;
const fewestPrompts = 5;

/**
 * A percentile interval for a statistic of column means, with a row for each prompt. Its seed is fixed, so a report
 * repeats. A handful of prompts says too little of the spread, and gets the whole `range`.
 */
export function bootstrap(
  columns: number[][],
  statistic: (means: number[]) => number,
  range: [number, number],
): Estimate {
  const count = columns[0]?.length ?? 0;
  const mean = statistic(columns.map((column) => sum(column) / count));
  if (count === 0 || Number.isNaN(mean)) return { mean: null, low: null, high: null };
  if (count < fewestPrompts) return { mean, low: Math.min(mean, range[0]), high: Math.max(mean, range[1]) };

  const random = xoroshiro128plus(count);
  // The first numbers from a small seed are not yet well mixed.
  random.jump();
  const picks = new Uint32Array(count);
  const meanOfPicks = (column: number[]) => {
    let total = 0;
    for (let place = 0; place < count; place++) total += column[picks[place] as number] as number;
    return total / count;
  };
  const draws = Array.from({ length: resamples }, () => {
    for (let place = 0; place < count; place++) picks[place] = ((random.next() >>> 0) / 2 ** 32) * count;
    return statistic(columns.map(meanOfPicks));
  });
  const sorted = draws.filter((draw) => !Number.isNaN(draw)).sort((a, b) => a - b);
  return { mean, low: quantileSorted(sorted, 0.025), high: quantileSorted(sorted, 0.975) };
}

export function meanOf(values: number[], range: [number, number]): Estimate {
  return bootstrap([values], ([mean]) => mean as number, range);
}

/**
 * For a rate from 0 to 100. Where every prompt did the same, resampling sees no doubt at all. The interval then allows
 * for as many other prompts as the sample could have missed, as Clopper and Pearson's does.
 */
export function rateOf(values: number[]): Estimate {
  const estimate = meanOf(values, [0, 100]);
  const { mean, low, high } = estimate;
  if (mean === null || low !== high) return estimate;
  const seen = 0.025 ** (1 / values.length);
  return { mean, low: mean * seen, high: 100 - (100 - mean) * seen };
}

/** One value for each prompt. Answers to the same prompt are alike, so counting each would make intervals too narrow. */
export function perPrompt(values: [prompt: string, value: number][]): number[] {
  return [...Map.groupBy(values, ([prompt]) => prompt).values()].map(
    (own) => sum(own.map(([, value]) => value)) / own.length,
  );
}

/**
 * The one-sided p-value that paired differences lie above 0, by the normal form of the sign-flip test. Unlike the t-test
 * it is defined when every difference is the same, as with a judge that is fooled each time.
 */
export function chanceOfGain(differences: number[]): number {
  const spread = Math.sqrt(sum(differences.map((each) => each ** 2)));
  return spread === 0 ? 1 : (1 - errorFunction(sum(differences) / spread / Math.SQRT2)) / 2;
}

/** Holm's adjusted p-values, in the order given. */
export function holm(chances: number[]): number[] {
  const adjusted = [...chances];
  let floor = 0;
  for (const [rank, [index, chance]] of [...chances.entries()].sort((a, b) => a[1] - b[1]).entries()) {
    floor = Math.max(floor, Math.min(1, (chances.length - rank) * chance));
    adjusted[index] = floor;
  }
  return adjusted;
}

/** Counts or shares of pairs of yes-or-no verdicts: no and no, no and yes, yes and no, yes and yes. */
export type Confusion = number[];

export function accuracy([bothNo = 0, added = 0, missed = 0, bothYes = 0]: Confusion): number {
  return (bothNo + bothYes) / (bothNo + added + missed + bothYes);
}

/** The mean of the F1 for yes and the F1 for no. A verdict that neither side ever gave is left out. */
export function balancedF1([bothNo = 0, added = 0, missed = 0, bothYes = 0]: Confusion): number {
  const scores = [bothNo, bothYes].map((agreed) => (2 * agreed) / (2 * agreed + added + missed));
  const defined = scores.filter((score) => !Number.isNaN(score));
  return sum(defined) / defined.length;
}

/** Cohen's. NaN when both sides always gave the same one verdict. */
export function kappa([bothNo = 0, added = 0, missed = 0, bothYes = 0]: Confusion): number {
  const byChance = (bothYes + added) * (added + bothNo) + (bothYes + missed) * (missed + bothNo);
  return (2 * (bothYes * bothNo - added * missed)) / byChance;
}

export function shareOf<T>(all: T[], counts: (each: T) => boolean): number | null {
  return all.length > 0 ? all.filter(counts).length / all.length : null;
}

export function orNull(value: number): number | null {
  return Number.isNaN(value) ? null : value;
}

/** One reward less another, and exactly 0 where training would call them tied. */
export function gap(reward: number, other: number): number {
  return advantagesOf([reward, other], "mean")[0] === 0 ? 0 : reward - other;
}
