import { isCausedByResponse } from "../failure.ts";
import { type AdvantageKind, advantagesOf } from "../scoring/advantages.ts";
import { lengthPenalty, mean, setScore } from "../scoring/formulas.ts";
import { lowestScore, type Plan, scoreOf } from "../scoring/plan.ts";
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

export function scoreJudgements(
  plan: Plan,
  judgements: Judgement[],
  lengths: number[] | null | undefined,
  { advantage, float32 }: { advantage: AdvantageKind; float32?: boolean },
): GroupScores {
  const ramp = plan.weighed.options.length_penalty;
  const rows = judgements.map((judgement, index): { result: Result; finalReward: number | null } => {
    // No answer takes the whole penalty, or silence would beat a long answer.
    const isAnswer = judgement.status === "scored" && !judgement.empty;
    const penalty = ramp ? lengthPenalty(isAnswer ? (lengths?.[index] ?? 0) : ramp.end, ramp) : 0;
    const final = (reward: number) => (float32 ? roundForFloat32(reward - penalty) : reward - penalty);
    if (judgement.status === "unscored") {
      return { result: judgement, finalReward: isCausedByResponse(judgement.error) ? final(lowestScore.reward) : null };
    }
    const { reward, unclipped } = judgement.empty ? lowestScore : scoreOf(plan, judgement.verdicts);
    return {
      result: { ...judgement, unclipped, ...(ramp && { length_penalty: penalty }) },
      finalReward: final(reward),
    };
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
