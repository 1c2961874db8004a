import { type Components, componentsBy } from "./charges.ts";
import { clip, mean, sum, weightedSum } from "./formulas.ts";
import { noAnswerComponents } from "./guarded.ts";
import { methods } from "./methods.ts";
import type { Plan } from "./plan.ts";
import { sharesOf, type Verdict } from "./verdict.ts";

/** A method's reward, before any length penalty or veto. */
export interface Score {
  reward: number;
  unclipped: number;
  components?: Components;
  vetoed: boolean;
}

/** Averages over draws after the formula, since "and" and clipping are not linear. A rule's verdict serves every draw. */
export function scoreOf(plan: Plan, verdicts: Verdict[]): Score {
  const numbers = [...new Set(verdicts.flatMap(({ draw }) => draw ?? []))];
  const draws = (numbers.length > 0 ? numbers : [undefined]).map((draw) =>
    sharesOf(verdicts.filter((verdict) => verdict.draw === undefined || verdict.draw === draw)),
  );
  // A veto is whole or nothing, so it goes by the majority of draws, and a tie breaks it.
  const vetoed = plan.vetoes.some(
    ({ index, brokenBy }) =>
      mean(draws.map((shares) => Number(shares({ on: "criterion", index }) === brokenBy))) >= 0.5,
  );
  const rewards = draws.map((shares) => methods[plan.method].reward(plan.weighed, shares));
  if (rewards.every((each) => typeof each === "number")) {
    const unclipped = mean(rewards);
    return { reward: plan.weighed.options.clip === false ? unclipped : mean(rewards.map(clip)), unclipped, vetoed };
  }
  const components = componentsBy((name) => mean(rewards.map((each) => (each as Components)[name])));
  const reward = sum(Object.values(components));
  return { reward, unclipped: reward, components, vetoed };
}

/** The least that a response can get under a plan, which is what no answer gets. */
export function lowestScore({ method, weighed, vetoes }: Plan): Score {
  const vetoed = vetoes.length > 0;
  if (method === "guarded") return { reward: -1, unclipped: -1, components: noAnswerComponents, vetoed };
  const worst = ({ index }: { index: number }) => Number((weighed.criteria[index]?.weight ?? 0) < 0);
  return { reward: weighed.options.clip === false ? weightedSum(weighed, worst) : 0, unclipped: 0, vetoed };
}

/** Moves a reward from its usual range to a narrow band below it, keeping the order among those that break a veto. */
export function belowRange(reward: number, plan: Plan): number {
  const floor = lowestScore(plan).reward - (plan.weighed.options.length_penalty?.max ?? 0);
  return floor - 0.5 + (0.25 * (reward - floor)) / (1 - floor);
}
