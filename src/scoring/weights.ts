import { seededFraction } from "../hash.ts";
import { type Category, type Checklist, type Criterion, categoryOfWeight } from "../rubric/rubric.ts";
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
    if (options.categories && !options.categories.includes(category)) return { ...criterion, index, weight: 0 };
    const base = weighting === "numeric" ? criterion.weight : Math.sign(criterion.weight) * byCategory[category];
    const weight = [...new Set(criterion.tags)].reduce((product, tag) => product * (byTag.get(tag) ?? 1), base);
    return { ...criterion, index, weight };
  });
  return {
    criteria: options.dropout ? dropOut(criteria, options.dropout, step) : criteria,
    avoidingEarns: weighting === "categorical",
  };
}

/** The lottery goes by text, not position, so that the order of criteria does not matter. */
function dropOut(criteria: Weighed[], { share, seed }: { share: number; seed: number }, step?: number): Weighed[] {
  const lottery = criteria
    .filter(({ weight }) => weight !== 0)
    .map((criterion) => ({ criterion, ticket: seededFraction([seed, step, criterion.text]) }))
    .sort((a, b) => a.ticket - b.ticket || a.criterion.weight - b.criterion.weight)
    .map(({ criterion }) => criterion);
  // One positive criterion always stays, or there would be nothing to earn.
  const spared = lottery.findLast(({ weight }) => weight > 0) ?? lottery.at(-1);
  const dropped = new Set(lottery.filter((each) => each !== spared).slice(0, Math.round(share * lottery.length)));
  return criteria.map((criterion) => (dropped.has(criterion) ? { ...criterion, weight: 0 } : criterion));
}
