import {
  type Charge,
  type ChargeName,
  type Components,
  chargeNames,
  charges,
  componentsBy,
  isCharge,
} from "./charges.ts";
import { allComply, dimensionVerdict, sum, type WeighedDimension, weightedSum } from "./formulas.ts";
import { eachCriterion, eachDescription, type Question, type WeighedRubric } from "./questions.ts";
import type { Shares, Subject } from "./verdict.ts";

function subjectOf(name: ChargeName): Subject {
  return { on: name, index: 0, scale: (charges[name] as Charge).yesOrNo ? undefined : { min: 0, max: 10 } };
}

/** A rubric of rules alone needs no judge, and so has no charges. */
function isJudged({ criteria }: WeighedRubric): boolean {
  return criteria.some(({ rule }) => !rule);
}

/** Weights play no part here, so changing any of them is a free rescore. */
export function creditAndCharges(weighed: WeighedRubric): Question {
  const described = weighed.everyDimension.filter(({ description }) => description !== "");
  const items = [
    ...eachCriterion(weighed).items,
    ...eachDescription({ ...weighed, dimensions: described }).items,
    ...chargeNames.map((name) => ({ ...subjectOf(name), text: charges[name].text })),
  ];
  return { task: "guarded", items: isJudged(weighed) ? items : [] };
}

/** 1 for everything and 0 for nothing. Avoiding a mistake earns nothing, or silence would. */
function creditOf(weighed: WeighedRubric, shares: Shares): number {
  const { criteria = 1, dimensions = 1 } = weighed.options.component_weights ?? {};
  const weightOf = ({ members }: WeighedDimension) => sum(members.map(({ weight }) => Math.max(0, weight)));
  const earned = weighed.dimensions.map((dimension) => {
    // A description speaks of all its criteria, so it cannot stand for those that are left.
    const isDescribed = dimension.description !== "" && dimension.members.length === dimension.criteria.length;
    return (
      weightOf(dimension) * (isDescribed ? dimensionVerdict(dimension, shares) : allComply(dimension.members, shares))
    );
  });
  const byCriteria = weightedSum({ ...weighed, avoidingEarns: false }, shares);
  const byDimensions = sum(earned) / sum(weighed.dimensions.map(weightOf));
  return (criteria * byCriteria + dimensions * byDimensions) / (criteria + dimensions);
}

/** Credit less charges. A total x below 0 becomes x / (1 − x): above −1 whatever the weights, and with no floor to tie on. */
export function guardedComponents(weighed: WeighedRubric, shares: Shares): Components {
  const weights = weighed.options.component_weights;
  const credit = creditOf(weighed, shares);
  const raw = componentsBy((name) => {
    if (!isCharge(name) || !isJudged(weighed)) return name === "credit" ? credit : 0;
    return -(weights?.[name] ?? charges[name].weight) * shares(subjectOf(name));
  });
  const total = sum(Object.values(raw));
  if (total >= 0) return raw;
  const earned = Math.max(0, credit);
  const easing = (earned - total / (1 - total)) / (earned - total);
  return componentsBy((name) => (raw[name] < 0 ? raw[name] * easing : raw[name]));
}

export const noAnswerComponents = componentsBy((name) => (name === "unanswered" ? -1 : 0));
