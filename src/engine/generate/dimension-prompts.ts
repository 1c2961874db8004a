import { type Domain, domains } from "../../core/rubric/domains.ts";
import { dimensionRange } from "../../core/rubric/partition.ts";
import type { Criterion, Dimension, Rubric } from "../../core/rubric/rubric.ts";
import { demand } from "../../core/scoring/questions.ts";
import { encloseConversation, numbered } from "../../llm/enclose.ts";
import { dataNotice } from "./write.ts";

export function showCriterion(criterion: Criterion): string {
  return `${demand(criterion)}: ${criterion.text}`;
}

export function showRubric({ prompt, criteria }: Rubric): string[] {
  return [encloseConversation(prompt), `Checklist:\n${numbered(criteria.map(showCriterion))}`];
}

export function showDimension({ name, description, failure_clause }: Dimension): string {
  return `${name}: ${description}\nFailure clause: ${failure_clause}`;
}

function howToDescribe(domain: Domain): string {
  return [
    "A marker will see only a dimension's description and failure clause, not its criteria, and will pass or fail it whole.",
    "The description is 2 to 5 sentences of prose on what doing this stage well looks like. It carries the substance of every one of its criteria, with their facts, and is not a list of keywords.",
    `The failure clause is one sentence on when the stage does not count as done, specific to this prompt: for instance when ${domains[domain].failures}. What must not happen belongs here.`,
    "Write in the language of the prompt.",
  ].join("\n");
}

export function draftInstructions({ criteria }: Rubric, domain: Domain): string {
  const { expert, stages } = domains[domain];
  const { fewest, most } = dimensionRange(criteria);
  return [
    `You are ${expert}. Group the checklist into ${fewest === most ? most : `${fewest} to ${most}`} dimensions, each one stage of a good answer to the prompt, such as ${stages}.`,
    `Put each criterion number from 1 to ${criteria.length} in exactly one dimension. Every dimension needs at least one "Must be true" criterion.`,
    howToDescribe(domain),
    'Reply with JSON only: {"dimensions":[{"name":…,"criteria":[numbers],"description":…,"failure_clause":…}]}',
  ].join("\n");
}

export const placementInstructions =
  'Each item is a criterion that belongs to no dimension yet. Give the number of the dimension closest to it in meaning. Reply with JSON only, one key per item number: {"1":NUMBER}';

export function rewriteInstructions(domain: Domain): string {
  return [
    `You are ${domains[domain].expert}. Each item is a dimension of a rubric whose text does not yet cover all of its criteria. Write it anew so that it does.`,
    howToDescribe(domain),
    'Reply with JSON only, one key per item number: {"1":{"description":…,"failure_clause":…}}',
  ].join("\n");
}

export const coverageInstructions =
  'Each item is a criterion, with the number of its dimension. Answer true if a marker who read only that dimension would check what the criterion asks, and false if not. Reply with JSON only, one key per item number: {"1":VERDICT}';

export function showToRewrite(dimension: Dimension, { criteria }: Rubric): string {
  const members = dimension.criteria.map((index) => showCriterion(criteria[index] as Criterion));
  return [showDimension(dimension), "Its criteria:", ...members].join("\n");
}

export function showDimensions(dimensions: Dimension[]): string {
  return `Dimensions:\n${numbered(dimensions.map(showDimension))}`;
}

/** What compiling on first use can say to the generator, for the scorer's fingerprint. */
export function compilationWording(rubric: Rubric, dimension: Dimension, domain: Domain): unknown[] {
  const instructions = [
    draftInstructions(rubric, domain),
    placementInstructions,
    rewriteInstructions(domain),
    dataNotice,
  ];
  return [...instructions, showRubric(rubric), showDimensions([dimension]), showToRewrite(dimension, rubric)];
}
