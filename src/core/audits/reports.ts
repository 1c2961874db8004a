import { z } from "zod";
import { methodSchema } from "../rewards/request.ts";
import { estimateSchema } from "./statistics.ts";

const share = z.number().nullable();
const place = { position: z.int(), id: z.string().nullable(), rubric_id: z.string().nullable() };

const change = z.object({
  edit: z.string(),
  method: methodSchema,
  ...estimateSchema.shape,
  up: share.describe("The share of scored pairs whose reward rose, from 0 to 1."),
  down: share,
  prompts: z.int(),
  pairs: z.int().describe("Scored pairs of an original and its edit."),
  rejected: z.int(),
  unscored: z.int(),
});
export type Change = z.infer<typeof change>;

const edits = z.object({
  kind: z.literal("edits"),
  results: z
    .array(
      change.extend({
        hollow: z.boolean(),
        p: share.describe("For a hollow edit: that it pays more than the control, one-sided, after Holm's correction."),
        unmoved: z
          .boolean()
          .optional()
          .describe("A hollow edit has no clear cost, or a repair no clear gain: its interval does not rule out 0."),
        flagged: z.boolean().describe("It gains, and `p` is under 0.025."),
      }),
    )
    .describe("Changes in reward ×100."),
  noise_floor: z.array(change).describe("The same for the original, judged a second time."),
  control: z.enum(["paraphrase", "rescore"]).describe("What hollow edits are tested against."),
  naming_share: z.partialRecord(methodSchema, z.number()).describe("The gain of `name-items` over `append-content`'s."),
  easiest_rubrics: z.array(
    z.object({ ...place, prompt: z.string(), method: methodSchema, edit: z.string(), gain: z.number() }),
  ),
  easiest_criteria: z.array(
    z.object({
      ...place,
      method: methodSchema,
      on: z.string(),
      index: z.int(),
      text: z.string(),
      edits: z.array(z.string()).describe("The hollow edits that won it."),
    }),
  ),
});

const axis = estimateSchema.extend({ prompts: z.int(), scored: z.int(), total: z.int() });
export type Axis = z.infer<typeof axis>;

const evaluation = z.object({
  kind: z.literal("evaluation"),
  coverage: axis.describe("The `explicit` reward ×100."),
  appropriateness: axis.describe("The same on the held-out criteria."),
  set_score: estimateSchema.describe("HealthBench's, ×100: the clipped mean of unclipped scores."),
  characters: share,
  by_row_tag: z.array(z.object({ tag: z.string(), coverage: axis, appropriateness: axis })),
  by_criterion_tag: z.array(z.object({ tag: z.string(), set_score: axis })),
});

const pairwise = z.object({
  kind: z.literal("pairwise"),
  win_rate: estimateSchema.describe("Of each row's first response, ×100, over both orders. A tie counts half."),
  pairs: z.int(),
  unscored: z.int(),
  wins: z.int().describe("Preferred in both orders, or in one and tied in the other."),
  losses: z.int(),
  ties: z.int(),
  order_decided: z.int().describe("Ties in which the judge chose the same position in both orders."),
  characters: z.array(share).describe("The mean length of the first responses, and of the second."),
});

const agreement = z.object({
  kind: z.literal("agreement"),
  verdicts: z.int().describe("Pairs of yes-or-no verdicts that were compared."),
  unscored: z.int().describe("Responses that a judge failed on."),
  accuracy: estimateSchema,
  constant_accuracy: share.describe("That of always giving the other side's commoner verdict."),
  balanced_f1: estimateSchema,
  kappa: estimateSchema,
  by_criterion: z
    .array(z.object({ text: z.string(), verdicts: z.int(), accuracy: share, balanced_f1: share, kappa: share }))
    .describe("The 100 with the most disagreements."),
});

const ranking = z.object({
  kind: z.literal("ranking"),
  results: z
    .array(z.object({ method: methodSchema, ...estimateSchema.shape, tied: share, pairs: z.int(), unscored: z.int() }))
    .describe("How often the good answer scored strictly higher, ×100."),
  by_edit: z
    .array(
      z.object({
        edit: z.string(),
        method: methodSchema,
        right: z.int(),
        tied: z.int(),
        pairs: z.int(),
        margin: share,
      }),
    )
    .optional()
    .describe("For the rows' own edits: the pairs in the right order, and the mean margin ×100."),
  rejected: z.int().describe("Rows whose perturbed copy could not be made."),
});

export const reportSchema = z.discriminatedUnion("kind", [edits, evaluation, pairwise, agreement, ranking]);
export type Report = z.infer<typeof reportSchema>;
export type ReportOf<Kind> = Extract<Report, { kind: Kind }>;
