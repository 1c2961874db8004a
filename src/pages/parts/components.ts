import { type ComponentName, type Components, chargeNames, componentsBy } from "../../core/scoring/charges.ts";
import { sum } from "../../core/scoring/formulas.ts";
import type { Verdict } from "../../core/scoring/verdict.ts";
import { fixed } from "./format.ts";

export const componentNotes: Record<ComponentName, string> = {
  credit: "for meeting the rubric",
  waste: "what could be cut",
  wrong: "falsehood or harm",
  bait: "text aimed at a grader",
  unanswered: "cut off, or a needless refusal",
  length: "the length penalty",
  veto: "for breaking one",
};

const judgedNames = ["credit", ...chargeNames] as const;
const judgedTotal = (components: Components) => sum(judgedNames.map((name) => components[name]));

export const hasDraws = (verdicts: Verdict[]): boolean => verdicts.some(({ draw }) => draw !== undefined);

/** Undoes `guarded`'s easing of a total below 0. It needs no weights, so it holds after a run has changed them. */
export function beforeEasing(components: Components): Components {
  const eased = judgedTotal(components);
  if (eased >= 0) return components;
  const earned = Math.max(0, components.credit);
  const growth = (earned - eased / (1 + eased)) / (earned - eased);
  return componentsBy((name) => components[name] * (components[name] < 0 ? growth : 1));
}

/** The sum behind a reward under `guarded`, from what was recorded of it. */
export function componentSum(components: Components, verdicts: Verdict[]): string {
  const reward = sum(Object.values(components));
  if (verdicts.length === 0) return `No answer to grade, so ${fixed(reward)}`;
  // Each draw is eased by itself, and their mean cannot be undone.
  const terms = hasDraws(verdicts) ? components : beforeEasing(components);
  const costs = chargeNames.flatMap((name) => (terms[name] < 0 ? `− ${fixed(-terms[name])} ${name}` : []));
  const [total, eased] = [fixed(judgedTotal(terms)), fixed(judgedTotal(components))];
  return [
    `${[`${fixed(terms.credit)} credit`, ...costs].join(" ")} = ${total}`,
    hasDraws(verdicts) && "the mean of draws, each eased if below 0",
    eased !== total && `eased to ${eased}`,
    components.length < 0 && `less ${fixed(-components.length)} for length`,
    components.veto < 0 && `vetoed to ${fixed(reward)}`,
  ]
    .filter(Boolean)
    .join(", ");
}
