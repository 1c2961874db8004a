import { type Components, chargeNames } from "../../core/scoring/charges.ts";
import { attainable } from "../../core/scoring/formulas.ts";
import type { Plan } from "../../core/scoring/plan.ts";
import { overallRating } from "../../core/scoring/questions.ts";
import { belowRange, scoreOf } from "../../core/scoring/score.ts";
import type { Verdict } from "../../core/scoring/verdict.ts";
import { beforeEasing, componentSum, hasDraws } from "./components.ts";
import { fixed, plain } from "./format.ts";
import { weightOf } from "./rubric.tsx";
import { rowsOf, valueOn } from "./verdict-rows.ts";

/** What is recorded of a response that got a reward. */
export interface Rewarded {
  reward: number;
  verdicts: Verdict[];
  components?: Components;
  vetoed?: boolean;
}

const isNear = (a: number, b: number) => Math.abs(a - b) < 1e-4;

function hasEveryVerdict(plan: Plan, verdicts: Verdict[]): boolean {
  return rowsOf(plan).every((row) => valueOn(row, verdicts) !== undefined);
}

/** The sum behind a reward. Each term comes from the method's own formula, applied to that part alone. */
export function arithmeticOf(plan: Plan, verdicts: Verdict[]): string {
  const { weighed } = plan;
  const { reward, unclipped } = scoreOf(plan, verdicts);
  const result = `${fixed(unclipped)}${fixed(unclipped) === fixed(reward) ? "" : `, clipped to ${fixed(reward)}`}`;
  const rating = valueOn(overallRating, verdicts);
  if (rating !== undefined) return `(${plain(rating)} − 1) / 9 = ${result}`;

  const only = (part: Partial<Plan["weighed"]>) =>
    scoreOf({ ...plan, weighed: { ...weighed, ...part } }, verdicts).unclipped;
  const byDimension = weighed.dimensions.length > 0;
  const terms = byDimension
    ? weighed.dimensions.map((dimension) => weightOf(dimension.members) * only({ dimensions: [dimension] }))
    : weighed.criteria.map((criterion) => {
        const size = Math.abs(criterion.weight);
        // Alone, a penalty has nothing to be divided by, so it is scored as a good thing and turned round.
        const present = size && size * only({ criteria: [{ ...criterion, weight: size }] });
        return criterion.weight > 0 ? present : (weighed.avoidingEarns ? size : 0) - present;
      });
  const total = byDimension ? weightOf(weighed.dimensions.flatMap(({ members }) => members)) : attainable(weighed);
  const earned = terms.filter((term) => term !== 0).map(plain);
  const numerator = earned.length > 1 ? `(${earned.join(" + ").replaceAll("+ −", "− ")})` : (earned[0] ?? "0");
  return `${numerator} / ${plain(total)} = ${result}`;
}

/** A run may have changed its options since, and a sum that does not give the recorded reward is not shown. */
export function explain(plan: Plan, { reward, verdicts, components, vetoed }: Rewarded): string {
  if (components) return componentSum(components, verdicts);
  if (verdicts.length === 0) return "No answer to grade";
  const earned = hasEveryVerdict(plan, verdicts) ? scoreOf(plan, verdicts).reward : Number.NaN;
  const ramp = plan.weighed.options.length_penalty;
  const expected = vetoed ? belowRange(earned, plan) : earned;
  const isPenalized = ramp && expected > reward && !isNear(expected, reward);
  if (!isPenalized && !isNear(expected, reward)) return "Under other options";
  const length = isPenalized ? `, less ${vetoed ? "some" : fixed(earned - reward)} for length` : "";
  return `${arithmeticOf(plan, verdicts)}${length}${vetoed ? `, vetoed to ${fixed(reward)}` : ""}`;
}

/** The two halves of `guarded`'s credit, each from the method's own formula with all else weighed at 0. */
export function explainCredit(plan: Plan, { verdicts, components }: Rewarded): string | undefined {
  if (!components || hasDraws(verdicts) || !hasEveryVerdict(plan, verdicts)) return undefined;
  const { weighed } = plan;
  const creditUnder = (weights: object = {}) => {
    const component_weights = { ...weights, ...Object.fromEntries(chargeNames.map((name) => [name, 0])) };
    const options = { ...weighed.options, component_weights };
    return beforeEasing(scoreOf({ ...plan, weighed: { ...weighed, options } }, verdicts).components as Components)
      .credit;
  };
  if (!isNear(creditUnder(weighed.options.component_weights), beforeEasing(components).credit)) return undefined;
  const [byCriteria, byDimensions] = [creditUnder({ dimensions: 0 }), creditUnder({ criteria: 0 })];
  return `Credit is ${fixed(byCriteria)} by criteria and ${fixed(byDimensions)} by dimensions.`;
}
