import { type Path, Problem } from "../problem.ts";
import { refuseUncompilable } from "../rubric/partition.ts";
import type { Checklist, Dimension } from "../rubric/rubric.ts";
import { attainable, clip, mean, weightedSum } from "./formulas.ts";
import { type MethodName, methodNames, methods, readsDimensions, readsRubric } from "./methods.ts";
import { questionOptions, rewardOptions, type ScoringOptions } from "./options.ts";
import type { Question, WeighedRubric } from "./questions.ts";
import { sharesOf, type Verdict } from "./verdict.ts";
import { type Weighed, weigh } from "./weights.ts";

/** One method applied to one group's rubric: what to ask, and what to make of the verdicts. */
export interface Plan {
  method: MethodName;
  weighed: WeighedRubric;
  question: Question;
  /** The criteria that a rule decides. */
  ruled: Weighed[];
  draws: number;
}

export interface PlanInputs {
  checklist?: Checklist;
  dimensions?: Dimension[];
  reference?: string;
  step?: number;
}

const takenByAll = ["reasons", "items_per_call", "draws", "temperature", "length_penalty"] as const;

/** The options that a method takes. The rest were meant for another method of the request. */
export function optionsFor(name: MethodName, options: ScoringOptions): ScoringOptions {
  const taken = [...takenByAll, ...methods[name].takes];
  return Object.fromEntries(taken.flatMap((key) => (options[key] === undefined ? [] : [[key, options[key]]])));
}

const optionNames = Object.keys({ ...rewardOptions.shape, ...questionOptions.shape }) as (keyof ScoringOptions)[];

/** An option that no method of the request takes is a mistake, and ignoring it would spoil an ablation. */
export function refuseUnusedOptions(names: MethodName[], options: ScoringOptions): void {
  const takes = (name: MethodName, key: keyof ScoringOptions) => key in optionsFor(name, options);
  const unused = optionNames.find((key) => options[key] !== undefined && !names.some((name) => takes(name, key)));
  if (unused) {
    const takers = methodNames.filter((name) => takes(name, unused)).join(", ");
    throw new Problem("invalid_request", `\`${unused}\` does not apply to \`${names[0]}\`, only to: ${takers}.`, [
      unused,
    ]);
  }
  if (options.category_weights && options.weighting === "numeric") {
    throw new Problem("invalid_request", "`category_weights` needs categorical weighting.", ["category_weights"]);
  }
}

/** Throws a Problem, under `at`, when the method cannot score this group. Dimensions may be still to come. */
export function planFor(name: MethodName, material: PlanInputs, given: ScoringOptions, at: Path): Plan {
  const method = methods[name];
  const options = optionsFor(name, given);
  const checklist = readsRubric(name) ? material.checklist : method.checklist;
  const weights = weigh(checklist ?? { criteria: [], weighting: "numeric" }, options, material.step);
  const everyCriterion = { name: "", description: "", failure_clause: "", criteria: [...weights.criteria.keys()] };
  const dimensions = (method.oneDimension ? [everyCriterion] : (readsDimensions(name) && material.dimensions) || [])
    .map((dimension, index) => ({
      ...dimension,
      index,
      members: dimension.criteria
        .flatMap((member) => weights.criteria[member] ?? [])
        .filter((each) => each.weight !== 0),
    }))
    .filter(({ members }) => members.length > 0);
  const weighed = { ...weights, dimensions, reference: material.reference, options };
  refuseUnscorable(name, material, weighed, at);
  return {
    method: name,
    weighed,
    question: method.question(weighed),
    ruled: weights.criteria.filter(({ rule }) => rule),
    draws: options.draws ?? method.draws ?? 1,
  };
}

function refuseUnscorable(name: MethodName, material: PlanInputs, weighed: WeighedRubric, at: Path): void {
  const method = methods[name];
  const refuse = (detail: string, ...field: Path) => {
    throw new Problem(field[0] === "rubric" ? "invalid_rubric" : "invalid_request", detail, [...at, ...field]);
  };
  if (method.reads === "reference" && !material.reference?.trim()) {
    refuse(`\`${name}\` needs the group's reference answer.`, "reference");
  }
  if (!readsRubric(name)) return;
  if (!material.checklist) refuse(`\`${name}\` needs a rubric.`, "rubric");

  const sums = method.reward === weightedSum;
  if (attainable({ ...weighed, avoidingEarns: weighed.avoidingEarns || !sums }) === 0) {
    refuse(`No criterion that counts has a positive weight, so \`${name}\` has nothing to reward. Add one.`, "rubric");
  }
  if (readsDimensions(name) && !material.dimensions)
    refuseUncompilable(material.checklist?.criteria ?? [], [...at, "rubric"]);
  const scaled = weighed.criteria.find(({ scale, weight }) => scale && weight !== 0);
  if (scaled && method.yesOrNoOnly) {
    refuse(`Criterion ${scaled.index} has a scale, and \`${name}\` needs yes or no. Use \`explicit\`.`, "rubric");
  }
  const blank = weighed.dimensions.find(
    ({ description, members }) => !description && members.some(({ rule }) => !rule),
  );
  if (blank && method.reads === "descriptions") {
    const advice = `Under \`${name}\` the judge reads only descriptions. Write one, or use \`raw-and\`.`;
    refuse(advice, "rubric", "dimensions", blank.index, "description");
  }
}

export interface Score {
  reward: number;
  unclipped: number;
}

/** Every method's minimum. */
export const lowestScore: Score = { reward: 0, unclipped: 0 };

/** Averages over draws after the formula, since "and" and clipping are not linear. A rule's verdict serves every draw. */
export function scoreOf(plan: Plan, verdicts: Verdict[]): Score {
  const draws = [...new Set(verdicts.flatMap(({ draw }) => draw ?? []))];
  const rewards = (draws.length > 0 ? draws : [undefined]).map((draw) => {
    const drawn = verdicts.filter((verdict) => verdict.draw === undefined || verdict.draw === draw);
    return methods[plan.method].reward(plan.weighed, sharesOf(drawn));
  });
  return { reward: mean(rewards.map(clip)), unclipped: mean(rewards) };
}
