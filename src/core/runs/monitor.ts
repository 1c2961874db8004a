import { z } from "zod";
import { type Checklist, criterionSchema, dimensionSchema } from "../rubric/rubric.ts";
import { componentsSchema } from "../scoring/charges.ts";
import { methodNames } from "../scoring/methods.ts";
import { verdictSchema } from "../scoring/verdict.ts";
import { messageSchema } from "../transcript/conversation.ts";
import { usageSchema } from "../usage.ts";

export const alarmCodes = ["appropriateness_falling", "runaway_length", "tied_groups", "rising_failures"] as const;

export const alarmSchema = z
  .object({
    code: z.enum(alarmCodes),
    step: z.int().describe("Where it first fired."),
    active: z.boolean().describe("Whether it still holds at the latest step."),
    message: z.string().describe("What had happened when it first fired."),
    advice: z.string(),
  })
  .meta({ id: "Alarm" });
export type Alarm = z.infer<typeof alarmSchema>;

export const monitorSettingsSchema = z.strictObject({
  probe: z
    .strictObject({
      judge: z
        .string()
        .describe("The name of a judge in the service's settings, best one that the run does not train on."),
      criteria: z.unknown().optional().describe("Held-out criteria, in place of the four generic ones."),
    })
    .nullish()
    .describe("Also scores a sample of responses for appropriateness, off the reward's path. Null turns that off."),
  keep_text: z.boolean().optional().describe("Stores the responses of the few groups that are kept from each step."),
});

export interface MonitorSettings {
  probe?: { judge: string; criteria?: Checklist };
  keep_text?: boolean;
}

const measure = z.number().nullable();

export const stepSchema = z
  .object({
    step: z.int().describe("The trainer's, or else the number of a window of 512 responses."),
    by_count: z.boolean().describe("True for such a window."),
    responses: z.int(),
    unscored: z.int(),
    reward: measure.describe("The mean over scored responses. Fills are left out."),
    components: componentsSchema.nullable().describe("The mean of each, over the responses scored under `guarded`."),
    characters: measure.describe("The mean length of what was graded."),
    groups: z.int().describe("Those with two or more scored responses."),
    tied_share: measure.describe("Of those groups, the share whose rewards are all equal."),
    length_correlation: measure.describe("Of reward with length within groups, which is what training follows."),
    cache_hit_share: measure,
    usage: usageSchema,
    probed: z.int(),
    probes_failed: z.int(),
    appropriateness: measure.describe("The probed responses' mean score on the held-out criteria, from 0 to 1."),
  })
  .meta({ id: "Step" });
export type Step = z.infer<typeof stepSchema>;

export const constantsSchema = z.object({
  items: z.int().describe("The criteria or dimensions that at least 8 responses were judged on."),
  always: z.int().describe("How many of them every response met."),
  never: z.int(),
  examples: z
    .array(
      z.object({
        rubric: z.string(),
        on: verdictSchema.shape.on,
        index: z.int(),
        text: z.string(),
        met: z.enum(["always", "never"]),
        is_penalty: z.boolean(),
        responses: z.int(),
      }),
    )
    .describe("From the 50 rubrics that were seen most."),
});

const keptResponse = z.object({
  reward: measure.describe("Null where it went unscored."),
  components: componentsSchema.optional(),
  vetoed: z.literal(true).optional(),
  characters: z.int(),
  verdicts: z.array(verdictSchema),
  error: z.string().optional(),
  text: z.string().optional().describe("With `keep_text`. Cut at 20,000 characters."),
  episode: z.literal(true).optional().describe("`text` is a transcript, as the judge was shown it."),
});
export type KeptResponse = z.infer<typeof keptResponse>;

export const keptGroupSchema = z.object({
  id: z.string(),
  step: z.int(),
  method: z.enum(methodNames),
  rubric: z.string().nullable().describe("The id of its rubric, or of the compilation whose dimensions were judged."),
  prompt: z.array(messageSchema),
  criteria: z.array(criterionSchema),
  dimensions: z.array(dimensionSchema),
  responses: z.array(keptResponse).describe("The first 16."),
});
export type KeptGroup = z.infer<typeof keptGroupSchema>;
