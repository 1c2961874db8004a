import { z } from "zod";
import { limits } from "../limits.ts";
import { categories, weightingSchema } from "../rubric/rubric.ts";
import { chargeNames } from "./charges.ts";

const factor = z.number().min(0).max(limits.weight);

/** Options that change how verdicts become a reward. */
export const rewardOptions = z.object({
  weighting: weightingSchema.optional().describe("Overrides the rubric's own weighting."),
  category_weights: z
    .partialRecord(z.enum(categories), factor)
    .optional()
    .describe("Replaces the weights of `categorical`, and turns it on."),
  tag_weights: z
    .record(z.string(), factor)
    .optional()
    .describe("Multiplies the weight of each criterion with that tag."),
  categories: z.array(z.enum(categories)).min(1).optional().describe("Counts only criteria of these categories."),
  dropout: z
    .strictObject({ share: z.number().min(0).lt(1), seed: z.int().default(0) })
    .optional()
    .describe("Leaves out a share of the criteria, chosen by the seed, the rubric and `step`."),
  component_weights: z
    .partialRecord(z.enum(["criteria", "dimensions", ...chargeNames]), z.number().min(0).max(100))
    .refine(({ criteria, dimensions }) => criteria !== 0 || dimensions !== 0, {
      error: "`criteria` and `dimensions` cannot both be 0.",
    })
    .optional()
    .describe("For `guarded`: what each charge costs at its worst, and how criteria and dimensions share the credit."),
  clip: z.boolean().optional().describe("False leaves `explicit` unclipped, so that harm scores below 0."),
  length_penalty: z
    .strictObject({
      unit: z.enum(["tokens", "characters"]).default("tokens"),
      start: z.number().min(0).default(4096),
      end: z.number().min(0).default(8192),
      max: z.number().min(0).max(100).default(0.5),
    })
    .refine(({ start, end }) => start < end, { error: "`start` must be below `end`." })
    .optional()
    .describe("Subtracted after clipping: 0 up to `start`, rising in a line to `max` at `end`."),
});

/** Options that change what the judge is asked. */
export const questionOptions = z.object({
  failure_clauses: z.boolean().optional().describe("False hides the dimensions' failure clauses from the judge."),
  category_labels: z.boolean().optional().describe("False hides each criterion's category or weight from the judge."),
  reasons: z.boolean().optional().describe("Asks for a short reason before each verdict."),
  items_per_call: z.int().min(1).optional().describe("Splits a response's criteria or dimensions over several calls."),
  draws: z.int().min(1).max(limits.draws).optional().describe("Averages the reward over this many judge samples."),
  temperature: z.number().min(0).max(2).optional().describe("The judge's. Default: 0 for one draw, 0.7 for more."),
});

export type ScoringOptions = z.infer<typeof rewardOptions> & z.infer<typeof questionOptions>;
