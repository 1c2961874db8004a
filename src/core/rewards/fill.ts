import { type Path, Problem } from "../problem.ts";
import type { Components } from "../scoring/charges.ts";
import { componentsBy } from "../scoring/charges.ts";
import { mean } from "../scoring/formulas.ts";
import { type GroupScores, roundedComponents, roundForFloat32 } from "./group-scores.ts";
import type { Result, Scores } from "./reply.ts";

export interface SiblingMean {
  /** Absent when no sibling has a reward. */
  mean?: number;
  components?: Components;
  approximate: boolean;
}

/** What a response counts as in its group. The reward is absent while it is being judged, and null if it needs a fill. */
export interface Counted {
  reward?: number | null;
  components?: Components;
}

export function countedIn({ finalRewards, results }: GroupScores): Counted[] {
  return finalRewards.map((reward, index) => ({ reward, components: results[index]?.components }));
}

/** Over final rewards, minimums included: only that mean gives an advantage of 0, in each component too. */
export function siblingMean(siblings: Counted[], approximate: boolean): SiblingMean {
  const known = siblings.flatMap(({ reward }) => reward ?? []);
  const parts = siblings.flatMap(({ components }) => components ?? []);
  const components = parts.length > 0 && componentsBy((name) => mean(parts.map((each) => each[name])));
  return { mean: known.length > 0 ? mean(known) : undefined, ...(components && { components }), approximate };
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
  const average = float32 ? roundForFloat32(siblings.mean ?? 0) : (siblings.mean ?? 0);
  const components = siblings.components && {
    components: float32 ? roundedComponents(siblings.components, average) : siblings.components,
  };
  return {
    rewards: finalRewards.map((finalReward) => finalReward ?? average),
    advantages,
    results: results.map((result, index): Result => {
      if (result.status === "scored") return result;
      if (finalRewards[index] !== null) return { ...result, filled: "minimum" };
      return { ...result, ...components, filled: "sibling_mean", ...(siblings.approximate && { approximate: true }) };
    }),
  };
}

export function causeOf(result: Result | undefined): string {
  return result?.status === "unscored" ? `${result.error.code}: ${result.error.message}` : "";
}

export function unscoredProblem(results: Result[], index: number, at: Path, more = ""): Problem {
  return new Problem("response_unscored", `${causeOf(results[index])} ${more}`.trim(), [...at, "responses", index]);
}
