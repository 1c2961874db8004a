import { mean, sum } from "./formulas.ts";

export type AdvantageKind = "grpo" | "mean";

const epsilon = 1e-6;
/** Sums of different weights that are equal on paper, such as 0.1 + 0.2 and 0.3, differ by less than this. */
const tieWidth = 1e-12;

/** Advantages within one group. A null reward is left out of the baseline and gets 0. */
export function advantagesOf(rewards: (number | null)[], kind: AdvantageKind): number[] {
  const known = rewards.filter((reward) => reward !== null);
  if (Math.max(...known) - Math.min(...known) < tieWidth) return rewards.map(() => 0);
  const baseline = mean(known);
  const deviation = Math.sqrt(sum(known.map((reward) => (reward - baseline) ** 2)) / (known.length - 1));
  const scale = kind === "grpo" ? deviation + epsilon : 1;
  return rewards.map((reward) => (reward === null ? 0 : (reward - baseline) / scale));
}
