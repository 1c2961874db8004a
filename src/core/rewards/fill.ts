import { type Path, Problem } from "../problem.ts";
import { mean } from "../scoring/formulas.ts";
import { roundForFloat32, type Tally } from "./group-scores.ts";
import type { Result, Scores } from "./request.ts";

export interface SiblingMean {
  /** Absent when no sibling has a reward. */
  mean?: number;
  approximate: boolean;
}

/** Over final rewards, minimums included: only that mean gives an advantage of 0. */
export function siblingMean(standings: (number | null | undefined)[], approximate: boolean): SiblingMean {
  const known = standings.flatMap((standing) => standing ?? []);
  return { mean: known.length > 0 ? mean(known) : undefined, approximate };
}

export function needsSiblings({ standings }: Tally): boolean {
  return standings.includes(null);
}

/** Gives each unscored response a number: the minimum if it broke the judge, or else its siblings' mean. */
export function fill(tally: Tally, siblings: SiblingMean, float32: boolean, at: Path): Scores {
  const { standings, results, advantages } = tally;
  if (needsSiblings(tally) && siblings.mean === undefined) {
    throw unscoredProblem(
      results,
      standings.indexOf(null),
      at,
      "No sibling was scored, so there is no mean to give it.",
    );
  }
  const average = siblings.mean as number;
  return {
    rewards: standings.map((standing) => standing ?? (float32 ? roundForFloat32(average) : average)),
    advantages,
    results: results.map((result, index): Result => {
      if (result.status === "scored") return result;
      if (standings[index] !== null) return { ...result, filled: "minimum" };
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
