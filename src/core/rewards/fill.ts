import { type Path, Problem } from "../problem.ts";
import { mean } from "../scoring/formulas.ts";
import { type GroupScores, roundForFloat32 } from "./group-scores.ts";
import type { Result, Scores } from "./reply.ts";

export interface SiblingMean {
  /** Absent when no sibling has a reward. */
  mean?: number;
  approximate: boolean;
}

/** Over final rewards, minimums included: only that mean gives an advantage of 0. */
export function siblingMean(finalRewards: (number | null | undefined)[], approximate: boolean): SiblingMean {
  const known = finalRewards.flatMap((finalReward) => finalReward ?? []);
  return { mean: known.length > 0 ? mean(known) : undefined, approximate };
}

export function needsSiblings({ finalRewards }: GroupScores): boolean {
  return finalRewards.includes(null);
}

/** Gives each unscored response a number: the minimum if it broke the judge, or else its siblings' mean. */
export function fill(scores: GroupScores, siblings: SiblingMean, float32: boolean, at: Path): Scores {
  const { finalRewards, results, advantages } = scores;
  if (needsSiblings(scores) && siblings.mean === undefined) {
    throw unscoredProblem(
      results,
      finalRewards.indexOf(null),
      at,
      "No sibling was scored, so there is no mean to give it.",
    );
  }
  const average = siblings.mean as number;
  return {
    rewards: finalRewards.map((finalReward) => finalReward ?? (float32 ? roundForFloat32(average) : average)),
    advantages,
    results: results.map((result, index): Result => {
      if (result.status === "scored") return result;
      if (finalRewards[index] !== null) return { ...result, filled: "minimum" };
      return { ...result, filled: "sibling_mean", ...(siblings.approximate && { approximate: true }) };
    }),
  };
}

export function causeOf(result: Result | undefined): string {
  return result?.status === "unscored" ? `${result.error.code}: ${result.error.message}` : "";
}

export function unscoredProblem(results: Result[], index: number, at: Path, more = ""): Problem {
  return new Problem("response_unscored", `${causeOf(results[index])} ${more}`.trim(), [...at, "responses", index]);
}
