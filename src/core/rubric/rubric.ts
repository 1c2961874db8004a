import { z } from "zod";
import { hashOf } from "../hash.ts";
import { limits } from "../limits.ts";
import { ruleSchema } from "../rules/rules.ts";
import { type Message, normalPrompt, normalText } from "../transcript/conversation.ts";

/** The sizes that a weight other than 0 may have. Within them no score overflows, even as a float32. */
export const weightRange = { least: 1e-18, most: 1e18 };

export const categories = ["essential", "important", "optional", "pitfall"] as const;
export type Category = (typeof categories)[number];

export const weightingSchema = z.enum(["numeric", "categorical"]);
export type Weighting = z.infer<typeof weightingSchema>;

const prose = z.string().overwrite(normalText).max(limits.criterionCharacters);

const scaleSchema = z
  .strictObject({
    min: z.int().min(0),
    max: z.int().max(100),
    levels: z.array(prose).max(101).optional().describe('What the levels mean, such as "1-2: misses the topic".'),
  })
  .refine(({ min, max }) => min < max, { error: "`min` must be below `max`." });
export type Scale = z.infer<typeof scaleSchema>;

/** The order of these fields is part of the stored format: a rubric's id hashes them as they stand here. */
export const criterionSchema = z
  .object({
    text: prose.min(1, { error: "is empty. Say what the judge should look for." }),
    weight: z.number().min(-limits.weight).max(limits.weight).describe("Negative for something bad."),
    title: prose.optional(),
    category: z
      .enum(categories)
      .optional()
      .describe("A `pitfall` is about a mistake, however it is worded. Its verdict says whether the mistake was made."),
    tags: z.array(prose).optional(),
    rule: ruleSchema.optional(),
    scale: scaleSchema.optional(),
    veto: z
      .literal(true, { error: "must be true or false." })
      .optional()
      .describe("A response that misses it, or does it if its weight is negative, ranks below all that do not."),
  })
  .meta({ id: "Criterion" });
export type Criterion = z.infer<typeof criterionSchema>;

export const dimensionSchema = z
  .object({
    name: prose.default(""),
    description: prose.default(""),
    failure_clause: prose.default("").describe("When the dimension does not count as done."),
    criteria: z.array(z.int()).max(limits.criteria).describe("Positions in the rubric's criteria, from 0."),
  })
  .meta({ id: "Dimension" });
export type Dimension = z.infer<typeof dimensionSchema>;

export interface Checklist {
  criteria: Criterion[];
  weighting: Weighting;
}

export interface Rubric extends Checklist {
  id: string;
  prompt: Message[];
}

const repairSchema = z
  .object({
    kind: z.enum([
      "unknown_criterion_dropped",
      "duplicate_dropped",
      "dimension_dissolved",
      "orphan_placed",
      "description_rewritten",
    ]),
    dimension: z.string().describe("The dimension's name."),
    criterion: z.int().optional(),
  })
  .meta({ id: "Repair" });
export type Repair = z.infer<typeof repairSchema>;

export const originSchema = z.object({
  generator: z.string().optional().describe("The model that wrote it. Absent when a caller supplied it."),
  domain: z.string().optional(),
  attempts: z.int().optional().describe("How many drafts the generator wrote."),
  repairs: z.array(repairSchema).optional(),
  coverage_checked: z.boolean().optional(),
  with_reference: z.boolean().optional(),
});
export type Origin = z.infer<typeof originSchema>;

/** Another dataset may use the name for something else, and then it says nothing of how a rubric was made. */
export function readOrigin(given: unknown): Origin | undefined {
  if (given === undefined) return undefined;
  try {
    // Parquet holds it as JSON text.
    return originSchema.safeParse(typeof given === "string" ? JSON.parse(given) : given).data;
  } catch {
    return undefined;
  }
}

/** One way of grouping a rubric's criteria into dimensions. */
export interface Compilation {
  id: string;
  dimensions: Dimension[];
  origin: Origin;
}

export function makeRubric(prompt: Message[], { criteria, weighting }: Checklist): Rubric {
  return { id: `rb_${hashOf([normalPrompt(prompt), criteria, weighting])}`, prompt, criteria, weighting };
}

export function makeCompilation(rubric: Pick<Rubric, "id">, given: Dimension[], origin: Origin = {}): Compilation {
  const dimensions = given.map((each) => ({ ...each, criteria: each.criteria.toSorted((a, b) => a - b) }));
  const content = dimensions.map((each) => [each.name, each.description, each.failure_clause, each.criteria]);
  return { id: `cp_${hashOf([rubric.id, content])}`, dimensions, origin };
}

export function isDescribed(compilation: Compilation | undefined): boolean {
  return compilation?.dimensions.every(({ description }) => description !== "") ?? false;
}

/** A rubric's id, or a compilation's, which stands for its rubric with those dimensions. */
export function isStoredId(value: unknown): value is string {
  return typeof value === "string" && /^(rb|cp)_\w{1,64}$/.test(value);
}

/** RaR's generator gives Essential 5, Important 3 or 4, Optional 1 or 2, and pitfalls a negative weight. */
export function categoryOfWeight(weight: number): Category {
  if (weight < 0) return "pitfall";
  if (weight >= 5) return "essential";
  return weight >= 3 ? "important" : "optional";
}
