import { charges, isCharge } from "../../core/scoring/charges.ts";
import { mean, subjectOf, sum } from "../../core/scoring/formulas.ts";
import type { Plan } from "../../core/scoring/plan.ts";
import { overallRating } from "../../core/scoring/questions.ts";
import type { Subject, Verdict } from "../../core/scoring/verdict.ts";
import type { Weighed } from "../../core/scoring/weights.ts";
import { componentNotes } from "./components.ts";
import { weightOf } from "./rubric.tsx";

export interface GridRow extends Subject {
  text: string;
  /** Absent for a rating, which is the whole reward. */
  weight?: number;
  /** Whether a yes is bad. A veto holds even where options weigh it at 0. */
  isFault?: boolean;
  isVeto?: boolean;
}

function criterionRow({ vetoes }: Plan, criterion: Weighed): GridRow {
  const { text, weight, index } = criterion;
  const veto = vetoes.find((each) => each.index === index);
  return { ...subjectOf(criterion), text, weight, isFault: veto ? veto.brokenBy === 1 : weight < 0, isVeto: !!veto };
}

function criterionRows(plan: Plan): GridRow[] {
  return plan.weighed.criteria.map((each) => criterionRow(plan, each)).filter((row) => row.weight !== 0 || row.isVeto);
}

/** The row of a dimension, if the judge is asked about it. */
function dimensionRows(
  { question }: Plan,
  { index, name }: { index: number; name: string },
  weight: number,
): GridRow[] {
  return question.items
    .filter((item) => item.on === "dimension" && item.index === index)
    .map((item) => ({ ...item, text: name || `Dimension ${index + 1}`, weight }));
}

/** Here a dimension weighs what its criteria can earn, and its own verdict counts only while all of them do. */
function guardedRows(plan: Plan): GridRow[] {
  const { dimensions, options } = plan.weighed;
  const wholes = dimensions
    .filter(({ members, criteria }) => members.length === criteria.length)
    .flatMap((each) => dimensionRows(plan, each, sum(each.members.map(({ weight }) => Math.max(0, weight)))));
  const charged = plan.question.items.flatMap(({ on, index, scale }) => {
    if (!isCharge(on)) return [];
    const weight = -(options.component_weights?.[on] ?? charges[on].weight);
    return { on, index, scale, text: `${on}: ${componentNotes[on]}`, weight, isFault: true };
  });
  return [...charged, ...criterionRows(plan), ...wholes];
}

/** Everything that gets a verdict and counts. */
export function rowsOf(plan: Plan): GridRow[] {
  const { method, weighed, question } = plan;
  if (method === "guarded") return guardedRows(plan);
  if (question.items[0]?.on === "overall") return [{ ...overallRating, text: "Overall rating" }];
  if (question.task === "criteria") return criterionRows(plan);
  return [
    ...weighed.dimensions.flatMap((dimension) => [
      ...dimensionRows(plan, dimension, weightOf(dimension.members)),
      ...dimension.members.filter(({ rule }) => rule).map((each) => criterionRow(plan, each)),
    ]),
    ...criterionRows(plan).filter(({ weight }) => weight === 0),
  ];
}

/** One for each draw. */
export function verdictsOn({ on, index }: Subject, verdicts: Verdict[]): Verdict[] {
  return verdicts.filter((each) => each.on === on && each.index === index);
}

export function valueOn(subject: Subject, all: Verdict[]): number | undefined {
  const verdicts = verdictsOn(subject, all);
  return verdicts.length > 0 ? mean(verdicts.map(({ value }) => value)) : undefined;
}
