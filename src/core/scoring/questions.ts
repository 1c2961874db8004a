import type { Scale } from "../rubric/rubric.ts";
import { attainable, needsJudge, subjectOf, type WeighedDimension } from "./formulas.ts";
import type { ScoringOptions } from "./options.ts";
import type { Subject } from "./verdict.ts";
import type { Weighed, WeighedChecklist } from "./weights.ts";

/** All that a method has to go on for one group. */
export interface WeighedRubric extends WeighedChecklist {
  /** Those in which some criterion counts. */
  dimensions: WeighedDimension[];
  /** All, with all their criteria. */
  everyDimension: WeighedDimension[];
  reference?: string;
  options: ScoringOptions;
}

export interface Item extends Subject {
  text: string;
  /** Marks a RaR pitfall, whose wording may state the mistake or its avoidance. */
  pitfall?: boolean;
}

/** What the judge is asked about each response. engine/prompts/ puts it into words. */
export interface Question {
  task:
    | "guarded"
    | "criteria"
    | "requirements"
    | "stages"
    | "stage-levels"
    | "checklist-rating"
    | "rating"
    | "reference-rating";
  items: Item[];
}

export const fourLevels: Scale = { min: 0, max: 3 };
export const overallRating: Subject = { on: "overall", index: 0, scale: { min: 1, max: 10 } };

/** Weights play no part here, so other weights, categories or dropout reuse the same verdicts. */
export function eachCriterion({ criteria }: WeighedRubric): Question {
  const items = criteria
    .filter(({ rule }) => !rule)
    .map((criterion) => ({
      ...subjectOf(criterion),
      text: [criterion.text, ...(criterion.scale?.levels ?? [])].join("\n"),
      pitfall: criterion.category === "pitfall",
    }));
  return { task: "criteria", items };
}

export function eachDescription({ dimensions, options }: WeighedRubric, scale?: Scale): Question {
  const items = dimensions.filter(needsJudge).map(({ index, name, description, failure_clause }): Item => {
    const clause = failure_clause && options.failure_clauses !== false ? `\nFailure clause: ${failure_clause}` : "";
    return { on: "dimension", index, scale, text: `${name && `${name}: `}${description}${clause}` };
  });
  return { task: scale ? "stage-levels" : "stages", items };
}

export function eachDimensionVerbatim({ dimensions }: WeighedRubric): Question {
  const items = dimensions.filter(needsJudge).map(({ index, members }): Item => {
    const lines = members.filter(({ rule }) => !rule).map((member) => `- ${demand(member)}: ${member.text}`);
    return { on: "dimension", index, text: ["All of:", ...lines].join("\n") };
  });
  return { task: "requirements", items };
}

export function wholeChecklist(weighed: WeighedRubric): Question {
  const total = attainable({ ...weighed, avoidingEarns: true });
  const lines = weighed.criteria
    .filter(({ weight }) => weight !== 0)
    .map((criterion) => {
      // A share, not the weight itself, so that scaling all weights asks the same question.
      const importance =
        criterion.category ?? `${Number(((100 * Math.abs(criterion.weight)) / total).toPrecision(2))}%`;
      const label = weighed.options.category_labels === false ? "" : `(${importance}) `;
      return `- ${label}${demand(criterion)}: ${criterion.text}`;
    });
  return { task: "checklist-rating", items: [{ ...overallRating, text: ["The checklist:", ...lines].join("\n") }] };
}

export function withoutRubric(): Question {
  return { task: "rating", items: [{ ...overallRating, text: "The response's overall quality." }] };
}

export function againstReference({ reference }: WeighedRubric): Question {
  return { task: "reference-rating", items: [{ ...overallRating, text: `The reference answer:\n${reference}` }] };
}

/** Says which way a criterion points, where it is shown among others. */
export function demand({ weight, category }: Pick<Weighed, "weight" | "category">): string {
  if (category === "pitfall") return "Must not make the mistake that this is about";
  return weight < 0 ? "Must not be true" : "Must be true";
}
