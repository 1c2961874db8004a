import { advantagesOf } from "../scoring/advantages.ts";
import { mean, sum } from "../scoring/formulas.ts";
import type { Usage } from "../usage.ts";
import { usageFields } from "../usage.ts";
import type { Step } from "./monitor.ts";

/** Sums over a step, so that pieces which arrive in any order can be added up. */
export type Totals = Partial<
  Usage &
    Record<
      | "responses"
      | "unnumbered"
      | "scored"
      | "reward"
      | "characters"
      | "groups"
      | "tied"
      | "reward_spread"
      | "length_spread"
      | "joint_spread"
      | "probed"
      | "probes_failed"
      | "probe_score"
      | "probe_squares",
      number
    >
>;

export type Member = [reward: number | null, characters: number];

export function plus(a: Totals, b: Totals, sign = 1): Totals {
  const total = { ...a };
  for (const key of Object.keys(b) as (keyof Totals)[]) total[key] = (total[key] ?? 0) + sign * (b[key] ?? 0);
  return total;
}

export const merged = (parts: Totals[]): Totals => parts.reduce((a, b) => plus(a, b), {});

export function totalsOfGroup(members: Member[]): Totals {
  const scored = members.filter((member): member is [number, number] => member[0] !== null);
  const rewards = scored.map(([reward]) => reward);
  const counts = {
    responses: members.length,
    scored: scored.length,
    reward: sum(rewards),
    characters: sum(members.map(([, characters]) => characters)),
  };
  if (scored.length < 2) return counts;
  const [reward, length] = [mean(rewards), mean(scored.map(([, characters]) => characters))];
  return {
    ...counts,
    groups: 1,
    tied: Number(advantagesOf(rewards, "mean").every((advantage) => advantage === 0)),
    reward_spread: sum(scored.map(([each]) => (each - reward) ** 2)),
    length_spread: sum(scored.map(([, each]) => (each - length) ** 2)),
    joint_spread: sum(scored.map(([earned, characters]) => (earned - reward) * (characters - length))),
  };
}

export function totalsOfProbe(score: number | null): Totals {
  return score === null ? { probes_failed: 1 } : { probed: 1, probe_score: score, probe_squares: score ** 2 };
}

/** Below this, a spread is what rounding left of adding a piece and taking it away again. */
const leastSpread = 1e-9;

export function stepOf(step: number, totals: Totals): Step {
  const { responses = 0, scored = 0, groups = 0, probed = 0, reused_calls = 0, judge_calls = 0 } = totals;
  const { reward_spread = 0, length_spread = 0, joint_spread = 0 } = totals;
  const per = (amount: number | undefined, count: number) => (count > 0 ? (amount ?? 0) / count : null);
  const varies = Math.min(reward_spread, length_spread) > leastSpread;
  return {
    step,
    by_count: Boolean(totals.unnumbered),
    responses,
    unscored: responses - scored,
    reward: per(totals.reward, scored),
    characters: per(totals.characters, responses),
    groups,
    tied_share: per(totals.tied, groups),
    length_correlation: varies ? joint_spread / Math.sqrt(reward_spread * length_spread) : null,
    cache_hit_share: per(reused_calls, reused_calls + judge_calls),
    usage: Object.fromEntries(usageFields.map((field) => [field, totals[field] ?? 0])) as Usage,
    probed,
    probes_failed: totals.probes_failed ?? 0,
    appropriateness: per(totals.probe_score, probed),
  };
}
