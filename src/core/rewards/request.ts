import { z } from "zod";
import { limits } from "../limits.ts";
import { domainSchema } from "../rubric/domains.ts";
import { runNameSchema } from "../runs/run.ts";
import type { MethodName } from "../scoring/methods.ts";
import { methodNames } from "../scoring/methods.ts";
import { questionOptions, rewardOptions } from "../scoring/options.ts";
import { chatText } from "../transcript/read-messages.ts";

export const methodSchema = z.enum(methodNames);

export const givenRubric = z
  .unknown()
  .describe(
    "`{criteria, dimensions?, weighting?}`, a bare list of criteria in any known spelling, a JSON string of either, or a stored id (`rb_…`, or `cp_…` for one compilation).",
  );

export const deadlineSchema = z
  .number()
  .positive()
  .max(limits.deadlineSeconds)
  .default(600)
  .describe("After this long the answer is 504. The work goes on, and a retry picks it up.");

export function perResponse<T extends z.ZodType>(schema: T): z.ZodArray<T> {
  return z.array(schema).min(1).max(limits.responsesPerGroup);
}

export function groupsOf<T extends z.ZodType>(schema: T): z.ZodArray<T> {
  return z.array(schema).min(1).max(limits.groups);
}

/** The fields of a group that say what was asked and how it is marked. */
export const subjectFields = {
  prompt: chatText.nullish().describe("May be left out when `rubric` is a stored id or has its own."),
  rubric: givenRubric.optional(),
  reference: z.string().max(limits.responseCharacters).nullish().describe("For `reference-likert`."),
  lengths: perResponse(z.number().min(0))
    .nullish()
    .describe("Each response's length, in the unit of `length_penalty`."),
};

export const groupSchema = z.strictObject({ ...subjectFields, responses: perResponse(chatText) }).meta({ id: "Group" });

const scoringMethod = methodSchema.optional().describe("Default: `guarded`, or the method that the named run has.");

export const aggregationFields = {
  method: methodSchema.default("protocol"),
  step: z.int().min(0).optional().describe("The trainer's step. It seeds `dropout`, and keeps siblings apart."),
  advantage: z.enum(["grpo", "mean"]).default("grpo").describe("`mean` subtracts the mean and does not divide."),
  ...rewardOptions.shape,
};

const questionFields = {
  judge: z.string().optional().describe("The name of a judge in the service's settings."),
  ...questionOptions.shape,
};

const also = z
  .array(methodSchema)
  .max(methodNames.length)
  .default([])
  .describe("More methods to score by, sharing verdicts.");

const callFields = {
  thinking: z
    .enum(["auto", "prefilled", "none"])
    .optional()
    .describe("`prefilled`: the chat template opens the thinking block. `none`: grade everything."),
  domain: domainSchema.default("general").describe("Guides the compilation of a checklist that has no dimensions yet."),
  run: runNameSchema.optional().describe("Holds the scorer fixed, and counts spending against the run's budget."),
  allow_scorer_change: z.boolean().default(false),
  deadline_s: deadlineSchema,
};

export const rewardSettings = z.strictObject({
  ...aggregationFields,
  method: scoringMethod,
  also,
  ...questionFields,
  ...callFields,
  on_failure: z
    .enum(["null", "fill", "error"])
    .default("null")
    .describe("What an unscored response gets: null, its siblings' mean, or an error for the request."),
  group_size: z.int().min(1).max(limits.responsesPerGroup).optional().describe("How many siblings `fill` waits for."),
  float32: z.boolean().default(false).describe("Rounds rewards to 1/65536, so that ties stay ties in float32."),
});
export type GivenSettings = z.infer<typeof rewardSettings>;
export type RewardSettings = GivenSettings & { method: MethodName };

export const rewardsRequest = rewardSettings.extend({ groups: groupsOf(groupSchema) });

export const judgeRequest = z.strictObject({
  method: scoringMethod,
  step: aggregationFields.step,
  ...rewardOptions.pick({ categories: true, dropout: true }).shape,
  ...questionFields,
  ...callFields,
  groups: groupsOf(groupSchema),
});

const responseIdSchema = z.string().regex(/^rs_[0-9a-f]{32}$/, "must be the `response_id` of an earlier result.");

export const rescoreRequest = z.strictObject({
  ...aggregationFields,
  also,
  ...questionFields,
  groups: groupsOf(z.strictObject({ ...subjectFields, response_ids: perResponse(responseIdSchema) })),
});
