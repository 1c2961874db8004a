import { isCausedByResponse } from "../failure.ts";
import { type AdvantageKind, advantagesOf } from "../scoring/advantages.ts";
import type { Components } from "../scoring/charges.ts";
import { componentNames, componentsBy } from "../scoring/charges.ts";
import { lengthPenalty, mean, setScore, sum } from "../scoring/formulas.ts";
import type { Plan } from "../scoring/plan.ts";
import { belowRange, lowestScore, scoreOf } from "../scoring/score.ts";
import type { Judgement, Result, Scores, Summary } from "./reply.ts";

/** A group's scores, before any failure policy. */
export interface GroupScores extends Scores {
  /** What each response counts as in its group: its reward, the minimum if it broke the judge, or else null. */
  finalRewards: (number | null)[];
}

/**
 * A trainer's float32 mean of equal rewards such as 0.35 is not quite that reward, and dividing the residue by a
 * standard deviation near 0 makes a large false advantage. On this grid the sums are exact.
 */
export function roundForFloat32(reward: number): number {
  return Math.round(reward * 65536) / 65536 + 0;
}

/** Components are rounded too, and the largest takes up what that leaves over, so that they still sum to the reward. */
export function roundedComponents(components: Components, reward: number): Components {
  const rounded = componentsBy((name) => roundForFloat32(components[name]));
  const largest = componentNames.reduce((a, b) => (Math.abs(rounded[b]) > Math.abs(rounded[a]) ? b : a));
  return { ...rounded, [largest]: rounded[largest] + reward - sum(Object.values(rounded)) };
}

export function scoreJudgements(
  plan: Plan,
  judgements: Judgement[],
  lengths: number[] | null | undefined,
  { advantage, float32 }: { advantage: AdvantageKind; float32?: boolean },
): GroupScores {
  const ramp = plan.weighed.options.length_penalty;
  const lowest = lowestScore(plan);
  const rows = judgements.map((judgement, index): { result: Result; finalReward: number | null } => {
    if (judgement.status === "unscored" && !isCausedByResponse(judgement.error)) {
      return { result: judgement, finalReward: null };
    }
    const isAnswer = judgement.status === "scored" && !judgement.empty;
    const score = isAnswer ? scoreOf(plan, judgement.verdicts) : lowest;
    // No answer takes the whole penalty, or silence would beat a long answer.
    const penalty = ramp ? lengthPenalty(isAnswer ? (lengths?.[index] ?? 0) : ramp.end, ramp) : 0;
    const penalized = score.reward - penalty;
    const exact = score.vetoed ? belowRange(penalized, plan) : penalized;
    const finalReward = float32 ? roundForFloat32(exact) : exact;
    const parts = score.components && { ...score.components, length: 0 - penalty, veto: exact - penalized };
    const components = parts && { components: float32 ? roundedComponents(parts, finalReward) : parts };
    if (judgement.status === "unscored") return { result: { ...judgement, ...components }, finalReward };
    const notes = {
      ...(ramp && { length_penalty: penalty }),
      ...(isAnswer && score.vetoed && { vetoed: true as const }),
    };
    return { result: { ...judgement, unclipped: score.unclipped, ...components, ...notes }, finalReward };
  });
  const finalRewards = rows.map(({ finalReward }) => finalReward);
  return {
    rewards: rows.map(({ result, finalReward }) => (result.status === "scored" ? finalReward : null)),
    advantages: advantagesOf(finalRewards, advantage),
    results: rows.map(({ result }) => result),
    finalRewards,
  };
}

export function scoresOf({ rewards, advantages, results }: GroupScores): Scores {
  return { rewards, advantages, results };
}

export function summarize(groups: Scores[]): Summary {
  const all = groups.flatMap(({ results, rewards }) =>
    results.map((result, index) => ({ result, reward: rewards[index] })),
  );
  const scored = all.flatMap(({ result, reward }) =>
    result.status === "scored" ? { ...result, reward: reward ?? 0 } : [],
  );
  return {
    scored: scored.length,
    total: all.length,
    mean_reward: scored.length > 0 ? mean(scored.map(({ reward }) => reward)) : null,
    set_score: scored.length > 0 ? setScore(scored.map(({ unclipped }) => unclipped)) : null,
  };
}
