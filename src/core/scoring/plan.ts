import { type Path, Problem } from "../problem.ts";
import { refuseUncompilable } from "../rubric/partition.ts";
import type { Checklist, Dimension } from "../rubric/rubric.ts";
import { attainable, weightedSum } from "./formulas.ts";
import { type MethodName, methodNames, methods, readsDimensions, readsRubric } from "./methods.ts";
import { questionOptions, rewardOptions, type ScoringOptions } from "./options.ts";
import type { Question, WeighedRubric } from "./questions.ts";
import { type Weighed, weigh } from "./weights.ts";

/** One method applied to one group's rubric: what to ask, and what to make of the verdicts. */
export interface Plan {
  method: MethodName;
  weighed: WeighedRubric;
  question: Question;
  /** The criteria that a rule decides. */
  ruled: Weighed[];
  /** Each vetoing criterion, and the verdict that breaks it. */
  vetoes: { index: number; brokenBy: number }[];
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
  const grouping = method.oneDimension ? [everyCriterion] : (readsDimensions(name) && material.dimensions) || [];
  const everyDimension = grouping.map((dimension, index) => ({
    ...dimension,
    index,
    members: dimension.criteria.flatMap((member) => weights.criteria[member] ?? []),
  }));
  const dimensions = everyDimension
    .map((dimension) => ({ ...dimension, members: dimension.members.filter(({ weight }) => weight !== 0) }))
    .filter(({ members }) => members.length > 0);
  const weighed = { ...weights, dimensions, everyDimension, reference: material.reference, options };
  refuseUnscorable(name, material, weighed, at);
  const plan = {
    method: name,
    weighed,
    question: method.question(weighed),
    ruled: weights.criteria.filter(({ rule }) => rule),
    vetoes: (material.checklist?.criteria ?? []).flatMap(({ veto, weight }, index) =>
      veto ? { index, brokenBy: Number(weight < 0) } : [],
    ),
    draws: options.draws ?? method.draws ?? 1,
  };
  refuseUnheardVeto(plan, at);
  return plan;
}

/** A veto needs a verdict on its own criterion. */
function refuseUnheardVeto({ method, question, ruled, vetoes }: Plan, at: Path): void {
  if (vetoes.length === 0) return;
  const decided = [...ruled, ...question.items.filter(({ on }) => on === "criterion")].map(({ index }) => index);
  const unheard = vetoes.find(({ index }) => !readsRubric(method) || !decided.includes(index));
  if (!unheard) return;
  const detail = `Criterion ${unheard.index} is a veto, and \`${method}\` gives it no verdict of its own. Use \`guarded\`, \`explicit\` or \`conjunctive\`.`;
  throw new Problem("invalid_rubric", detail, [...at, "rubric"]);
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

  const avoidingEarns = name !== "guarded" && (weighed.avoidingEarns || method.reward !== weightedSum);
  if (attainable({ ...weighed, avoidingEarns }) === 0) {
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
