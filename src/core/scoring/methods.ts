import type { Checklist } from "../rubric/rubric.ts";
import type { Components } from "./charges.ts";
import { allComply, dimensionVerdict, overDimensions, weightedSum } from "./formulas.ts";
import { creditAndCharges, guardedComponents } from "./guarded.ts";
import type { ScoringOptions } from "./options.ts";
import {
  againstReference,
  eachCriterion,
  eachDescription,
  eachDimensionVerbatim,
  fourLevels,
  overallRating,
  type Question,
  type WeighedRubric,
  wholeChecklist,
  withoutRubric,
} from "./questions.ts";
import type { Shares, Subject } from "./verdict.ts";

export interface Method {
  /** What it reads: the rubric's criteria, their grouping too, the dimensions' prose too, or none of the rubric. */
  reads: "criteria" | "partition" | "descriptions" | "reference" | "prompt";
  /** The options that it takes, beside those that every method does. */
  takes: readonly (keyof ScoringOptions)[];
  question(weighed: WeighedRubric): Question;
  /** The reward of one draw: a number that is then clipped, or components that are summed. */
  reward(weighed: WeighedRubric, shares: Shares): number | Components;
  /** Used in place of the caller's rubric. */
  checklist?: Checklist;
  oneDimension?: true;
  /** Set where criteria are joined by "and", which has no meaning for one with a scale. */
  yesOrNoOnly?: true;
  draws?: number;
}

const weights = ["weighting", "category_weights", "tag_weights"] as const;
const selection = ["categories", "dropout"] as const;

const genericChecklist: Checklist = {
  weighting: "numeric",
  criteria: [
    "Everything that the response states is correct.",
    "The response covers every part of the request.",
    "The response is concise, with no repetition or needless material.",
    "The response helps this user with what they are trying to do.",
  ].map((text) => ({ text, weight: 1 })),
};

function byDimensionVerdicts(scale?: Subject["scale"]): Method["reward"] {
  return ({ dimensions }, shares) => overDimensions(dimensions, (each) => dimensionVerdict(each, shares, scale));
}

const byRating: Method["reward"] = (_, shares) => shares(overallRating);

const table = {
  guarded: {
    reads: "partition",
    takes: [...weights, ...selection, "failure_clauses", "component_weights"],
    question: creditAndCharges,
    reward: guardedComponents,
  },
  explicit: {
    reads: "criteria",
    takes: [...weights, ...selection, "clip"],
    question: eachCriterion,
    reward: weightedSum,
  },
  protocol: {
    reads: "descriptions",
    takes: [...weights, "failure_clauses"],
    question: eachDescription,
    reward: byDimensionVerdicts(),
  },
  "raw-and": {
    reads: "partition",
    takes: [...weights, ...selection],
    yesOrNoOnly: true,
    question: eachDimensionVerbatim,
    reward: byDimensionVerdicts(),
  },
  conjunctive: {
    reads: "partition",
    takes: [...weights, ...selection],
    yesOrNoOnly: true,
    question: eachCriterion,
    reward: ({ dimensions }, shares) => overDimensions(dimensions, ({ members }) => allComply(members, shares)),
  },
  graded: {
    reads: "descriptions",
    takes: [...weights, "failure_clauses"],
    draws: 2,
    question: (weighed) => eachDescription(weighed, fourLevels),
    reward: byDimensionVerdicts(fourLevels),
  },
  single: {
    reads: "criteria",
    takes: selection,
    oneDimension: true,
    yesOrNoOnly: true,
    question: eachDimensionVerbatim,
    reward: byDimensionVerdicts(),
  },
  implicit: { reads: "criteria", takes: [...selection, "category_labels"], question: wholeChecklist, reward: byRating },
  predefined: {
    reads: "prompt",
    takes: [],
    checklist: genericChecklist,
    question: eachCriterion,
    reward: weightedSum,
  },
  "direct-likert": { reads: "prompt", takes: [], question: withoutRubric, reward: byRating },
  "reference-likert": { reads: "reference", takes: [], question: againstReference, reward: byRating },
} satisfies Record<string, Method>;

export type MethodName = keyof typeof table;
export const methods: Record<MethodName, Method> = table;
export const methodNames = Object.keys(table) as [MethodName, ...MethodName[]];

export const defaultMethod: MethodName = "guarded";

export function readsDimensions(name: MethodName): boolean {
  return methods[name].reads === "partition" || methods[name].reads === "descriptions";
}

export function readsRubric(name: MethodName): boolean {
  return methods[name].reads === "criteria" || readsDimensions(name);
}
