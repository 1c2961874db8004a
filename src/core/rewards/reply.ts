import { z } from "zod";
import { failureSchema } from "../failure.ts";
import { alarmSchema } from "../runs/monitor.ts";
import { componentsSchema } from "../scoring/charges.ts";
import { verdictSchema } from "../scoring/verdict.ts";
import { usageSchema } from "../usage.ts";
import { methodSchema } from "./request.ts";

const responseId = z.string().optional().describe("A hash of the graded answer. `/v1/rescore` takes it.");

const judged = z.object({
  status: z.literal("scored"),
  response_id: responseId,
  verdicts: z.array(verdictSchema),
  empty: z.literal(true).optional().describe("There was no answer to grade, so it earns the minimum."),
});

const unjudged = z.object({ status: z.literal("unscored"), response_id: responseId, error: failureSchema });

export const judgementSchema = z.discriminatedUnion("status", [judged, unjudged]).meta({ id: "Judgement" });
export type Judgement = z.infer<typeof judgementSchema>;

export const resultSchema = z
  .discriminatedUnion("status", [
    judged.extend({
      unclipped: z.number().describe("The reward before clipping to 0–1 and before any length penalty."),
      length_penalty: z.number().optional(),
      components: componentsSchema.optional(),
      vetoed: z.literal(true).optional().describe("It broke a veto, so it ranks below all that did not."),
    }),
    unjudged.extend({
      components: componentsSchema.optional(),
      filled: z.enum(["sibling_mean", "minimum"]).optional().describe("Where its number came from, under `fill`."),
      approximate: z.literal(true).optional().describe("The mean may not be of its own whole group."),
    }),
  ])
  .meta({ id: "Result" });
export type Result = z.infer<typeof resultSchema>;

const scoresSchema = z.object({
  rewards: z.array(z.number().nullable()),
  advantages: z.array(z.number()),
  results: z.array(resultSchema),
});
export type Scores = z.infer<typeof scoresSchema>;

const rubricIds = { rubric_id: z.string().nullable(), compilation_id: z.string().optional() };

const groupRewards = z.object({
  ...rubricIds,
  ...scoresSchema.shape,
  also: z.partialRecord(methodSchema, scoresSchema).optional(),
});
export type GroupRewards = z.infer<typeof groupRewards>;

const summary = z.object({
  scored: z.int(),
  total: z.int(),
  mean_reward: z.number().nullable().describe("Over the scored responses."),
  set_score: z.number().nullable().describe("HealthBench's: the clipped mean of the unclipped scores."),
});
export type Summary = z.infer<typeof summary>;

const provenance = {
  method: methodSchema,
  scorer: z.string().describe("A fingerprint of the method, its options, the judge, the generator and their prompts."),
  judge: z.object({
    name: z.string(),
    model: z.string(),
    dropped_parameters: z.array(z.string()).describe("What this kind of server does not apply."),
  }),
  usage: usageSchema,
  warnings: z.array(z.string()),
  alarms: z.array(alarmSchema).describe("Those of the named run that hold now."),
};

export const aggregateReply = z.object({ summary, groups: z.array(groupRewards) });
export const rewardsReply = z.object({ ...provenance, ...aggregateReply.shape });
export type RewardsReply = z.infer<typeof rewardsReply>;

export const judgeReply = z.object({
  ...provenance,
  groups: z.array(z.object({ ...rubricIds, results: z.array(judgementSchema) })),
});
