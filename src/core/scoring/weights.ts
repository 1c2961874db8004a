import { seededFraction } from "../hash.ts";
import { Problem } from "../problem.ts";
import { type Category, type Checklist, type Criterion, categoryOfWeight, weightRange } from "../rubric/rubric.ts";
import type { ScoringOptions } from "./options.ts";

const rarWeights: Record<Category, number> = { essential: 1, important: 0.7, optional: 0.3, pitfall: 0.9 };

/** A criterion with the weight that it carries in this request: negative for something bad, 0 when left out. */
export interface Weighed extends Criterion {
  index: number;
}

export interface WeighedChecklist {
  criteria: Weighed[];
  /** Whether something bad earns its weight by being avoided, as in RaR, or costs it by being present. */
  avoidingEarns: boolean;
}

export function weigh(checklist: Checklist, options: ScoringOptions, step: number | undefined): WeighedChecklist {
  const weighting = options.weighting ?? (options.category_weights ? "categorical" : checklist.weighting);
  const byCategory = { ...rarWeights, ...options.category_weights };
  const byTag = new Map(Object.entries(options.tag_weights ?? {}));
  const criteria = checklist.criteria.map((criterion, index) => {
    const category = criterion.category ?? categoryOfWeight(criterion.weight);
    if (options.categories && !options.categories.includes(category) && !criterion.veto)
      return { ...criterion, index, weight: 0 };
    const base = weighting === "numeric" ? criterion.weight : Math.sign(criterion.weight) * byCategory[category];
    if (!options.tag_weights && !options.category_weights) return { ...criterion, index, weight: base };
    const factors = [base, ...[...new Set(criterion.tags)].map((tag) => byTag.get(tag) ?? 1)];
    return { ...criterion, index, weight: factors.includes(0) ? 0 : productOf(factors, index) };
  });
  return {
    criteria: options.dropout ? dropOut(criteria, options.dropout, step) : criteria,
    avoidingEarns: weighting === "categorical",
  };
}

/** Factors that are each allowed can multiply to infinity, or to a 0 that nobody meant. */
function productOf(factors: number[], index: number): number {
  const weight = factors.reduce((product, factor) => product * factor);
  const { least, most } = weightRange;
  if (Math.abs(weight) >= least && Math.abs(weight) <= most) return weight;
  const advice = `Keep its size from ${least} to ${most}, after \`tag_weights\` and \`category_weights\`, or make it 0.`;
  throw new Problem("invalid_request", `The weight of criterion ${index} comes to ${weight}. ${advice}`);
}

/** The lottery goes by text, not position, so that the order of criteria does not matter. */
function dropOut(criteria: Weighed[], { share, seed }: { share: number; seed: number }, step?: number): Weighed[] {
  const lottery = criteria
    .filter(({ weight, veto }) => weight !== 0 && !veto)
    .map((criterion) => ({ criterion, rank: seededFraction([seed, step, criterion.text]) }))
    .sort((a, b) => a.rank - b.rank || a.criterion.weight - b.criterion.weight)
    .map(({ criterion }) => criterion);
  // One positive criterion always stays, or there would be nothing to earn.
  const spared = lottery.findLast(({ weight }) => weight > 0) ?? lottery.at(-1);
  const dropped = new Set(lottery.filter((each) => each !== spared).slice(0, Math.round(share * lottery.length)));
  return criteria.map((criterion) => (dropped.has(criterion) ? { ...criterion, weight: 0 } : criterion));
}
