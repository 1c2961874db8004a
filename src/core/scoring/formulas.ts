import type { Dimension } from "../rubric/rubric.ts";
import type { ScoringOptions } from "./options.ts";
import type { Shares, Subject } from "./verdict.ts";
import type { Weighed, WeighedChecklist } from "./weights.ts";

export interface WeighedDimension extends Dimension {
  index: number;
  /** Its criteria that carry weight. One of weight 0 never fails it. */
  members: Weighed[];
}

export function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

export function mean(values: number[]): number {
  return sum(values) / values.length;
}

export function clip(value: number): number {
  return Math.min(1, Math.max(0, value));
}

export function subjectOf({ index, scale }: Weighed): Subject {
  return { on: "criterion", index, scale };
}

/** 1 when a good thing is present or a bad thing is absent. */
function compliance(criterion: Weighed, shares: Shares): number {
  const present = shares(subjectOf(criterion));
  return criterion.weight > 0 ? present : 1 - present;
}

/** The most that a response can earn from a checklist. */
export function attainable({ criteria, avoidingEarns }: WeighedChecklist): number {
  return sum(criteria.map(({ weight }) => (avoidingEarns ? Math.abs(weight) : Math.max(0, weight))));
}

/** Σ w·s / Σ positive w, before clipping. Where avoiding earns: Σ |w|·q / Σ |w|. */
export function weightedSum(checklist: WeighedChecklist, shares: Shares): number {
  const earned = checklist.criteria.map((criterion) =>
    checklist.avoidingEarns
      ? Math.abs(criterion.weight) * compliance(criterion, shares)
      : criterion.weight * shares(subjectOf(criterion)),
  );
  return sum(earned) / attainable(checklist);
}

export function allComply(criteria: Weighed[], shares: Shares): number {
  return criteria.reduce((product, criterion) => product * compliance(criterion, shares), 1);
}

export function needsJudge({ members }: WeighedDimension): boolean {
  return members.some(({ rule }) => !rule);
}

/** A failed rule fails its dimension, whatever the judge says of the rest. */
export function dimensionVerdict(dimension: WeighedDimension, shares: Shares, scale?: Subject["scale"]): number {
  const judged = needsJudge(dimension) ? shares({ on: "dimension", index: dimension.index, scale }) : 1;
  const ruled = dimension.members.filter(({ rule }) => rule);
  return judged * allComply(ruled, shares);
}

/** Σ W·v / Σ W, where W is the sum of the members' |w|. */
export function overDimensions(dimensions: WeighedDimension[], v: (dimension: WeighedDimension) => number): number {
  const weightOf = ({ members }: WeighedDimension) => sum(members.map(({ weight }) => Math.abs(weight)));
  return sum(dimensions.map((dimension) => weightOf(dimension) * v(dimension))) / sum(dimensions.map(weightOf));
}

export function lengthPenalty(length: number, ramp: NonNullable<ScoringOptions["length_penalty"]>): number {
  return ramp.max * clip((length - ramp.start) / (ramp.end - ramp.start));
}

/** HealthBench's score for a set: the clipped mean of unclipped scores, which lets a harmful answer count below 0. */
export function setScore(unclipped: number[]): number {
  return clip(mean(unclipped));
}
