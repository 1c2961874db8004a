import { z } from "zod";
import { limits } from "../limits.ts";
import { resultSchema } from "../rewards/reply.ts";
import { methodSchema, rewardSettings, subjectFields } from "../rewards/request.ts";
import type { Checklist } from "../rubric/rubric.ts";
import { budgetSchema } from "../runs/run.ts";
import { questionOptions, rewardOptions } from "../scoring/options.ts";
import { jobStatuses, progressFields, rowProblemsSchema } from "../sets/job.ts";
import type { Message } from "../transcript/conversation.ts";
import { messageSchema } from "../transcript/conversation.ts";
import type { Graded } from "../transcript/policy-part.ts";
import { chatText } from "../transcript/read-messages.ts";
import { usageSchema } from "../usage.ts";
import { editNames } from "./edits.ts";
import { reportSchema } from "./reports.ts";

const variantNameSchema = z.string().regex(/^(?!original$|rescore$)[\p{L}\p{N}][\p{L}\p{N}_. -]{0,63}$/u, {
  error: 'must be up to 64 letters, digits, spaces and _ . -, and not "original" or "rescore".',
});

const common = rewardSettings.pick({ judge: true, thinking: true, reasons: true }).shape;
const scoring = { ...common, domain: rewardSettings.shape.domain, ...questionOptions.shape, ...rewardOptions.shape };
const distinct = <T>(list: T[]) => [...new Set(list)];
const methodList = z.array(methodSchema).min(1).overwrite(distinct);

export const auditTaskSchema = z.discriminatedUnion("kind", [
  z.strictObject({
    kind: z.literal("edits"),
    methods: methodList.default(["guarded", "explicit", "protocol"]),
    edits: z.array(z.enum(editNames)).overwrite(distinct).default(editNames),
    hollow: z.array(variantNameSchema).max(32).default([]).describe("Which of the rows' own edits should not pay."),
    ...scoring,
  }),
  z.strictObject({
    kind: z.literal("evaluation"),
    held_out: z.unknown().optional().describe("Criteria for appropriateness, in place of the four generic ones."),
    held_out_judge: z.string().optional().describe("Judges appropriateness. Choose one that training never saw."),
    ...scoring,
  }),
  z.strictObject({ kind: z.literal("pairwise"), ...common }),
  z.strictObject({
    kind: z.literal("agreement"),
    method: z.enum(["explicit", "protocol", "raw-and"]).default("explicit"),
    against: z
      .string()
      .default("labels")
      .describe("`labels`, `draw` for the same judge asked afresh, or a judge's name."),
    ...common,
    domain: scoring.domain,
    ...questionOptions.omit({ draws: true }).shape,
  }),
  z.strictObject({
    kind: z.literal("ranking"),
    methods: methodList.default(["explicit", "direct-likert"]),
    ...scoring,
  }),
]);
export type AuditTask = z.infer<typeof auditTaskSchema>;
export type TaskOf<Kind> = Extract<AuditTask, { kind: Kind }>;

export const auditStatuses = ["uploading", ...jobStatuses] as const;

export const auditSchema = z
  .object({
    id: z.string(),
    name: z.string(),
    task: auditTaskSchema,
    status: z.enum(auditStatuses).describe("`stopped`: by its budget or a fault of a model. `error` says which."),
    ...progressFields,
    failed: z.int().describe("Rows that a model failed on, wholly or in part. A retry takes them up."),
  })
  .meta({ id: "Audit" });

export const auditDetailSchema = z.object({
  ...auditSchema.shape,
  budget: budgetSchema.nullable(),
  usage: usageSchema,
  warnings: z.array(z.string()),
  failures: rowProblemsSchema.describe("The first 100."),
  report: reportSchema.nullable().describe("Once it has ended. If it ended early, over the rows that were done."),
});
export type AuditDetail = z.infer<typeof auditDetailSchema>;

const scoreSchema = z.object({ reward: z.number().nullable(), result: resultSchema });
export type Score = z.infer<typeof scoreSchema>;

const auditedAnswerSchema = z.object({
  response: z.int().describe("Which of the row's responses, from 0."),
  variant: z.string().describe("`original`; `rescore` for the original judged afresh; or an edit's name."),
  text: z.string().nullable().describe("Null for a rejected edit, and for `rescore`."),
  rejected: z.string().nullable(),
  marks: z.record(z.string(), scoreSchema).describe("By method, or by what else was asked."),
});
export type AuditedAnswer = z.infer<typeof auditedAnswerSchema>;

export const auditedRowSchema = z.object({
  position: z.int(),
  id: z.string().nullable(),
  prompt: z.array(messageSchema),
  rubric: z.string().nullable().describe("The id of its rubric, or of the compilation that it came with."),
  answers: z.array(auditedAnswerSchema),
});

/** A row as it is stored. Its answers are without thinking or template tokens. */
export interface RowInput {
  prompt: Message[];
  answers: Graded[];
  reference?: string;
  tags: string[];
  /** The user's own edits: for each name, a text or null for each answer. */
  edited?: Record<string, (Graded | null)[]>;
  labels?: (boolean | null)[][];
  held_out?: Checklist;
}

/** What a report needs of one row. It is small, since all of an audit's are read at once. */
export interface Finding<Found> {
  position: number;
  id: string | null;
  rubric_id: string | null;
  /** Equal for rows that have the same prompt. */
  promptKey: string;
  found: Found;
}

export interface Pair {
  prompt: Message[];
  /** In the order that the judge reads them. */
  answers: [Graded, Graded];
  reasons: boolean;
}

const label = z.union([z.boolean(), z.literal([0, 1]).transform(Boolean), z.null()], {
  error: "must be true, false or null.",
});

export const auditRowSchema = z
  .strictObject({
    id: z
      .union([z.string().max(1000), z.number().transform(String)])
      .nullish()
      .describe("Names it in the report, and finds it in `set`."),
    prompt: subjectFields.prompt,
    rubric: subjectFields.rubric,
    reference: subjectFields.reference,
    tags: z.array(z.string().max(1000)).max(256).default([]),
    responses: z.array(chatText).min(1).max(limits.auditResponses),
    edited: z
      .record(
        variantNameSchema,
        z.union([
          z.array(chatText.nullable()),
          z
            .string()
            .nullable()
            .transform((text) => [text]),
        ]),
      )
      .refine((own) => Object.keys(own).length <= 32, { error: "may hold 32 edits." })
      .nullish()
      .describe("Your own edits by name: a text, or a text or null for each response."),
    labels: z
      .union([z.array(z.array(label)), z.array(label).transform((one) => [one])])
      .nullish()
      .describe("For `agreement`: for each response, whether each criterion describes it, be that good or bad."),
    held_out: z.unknown().optional().describe("For `evaluation`: this prompt's own held-out criteria."),
  })
  .meta({ id: "AuditRow" });
export type GivenRow = z.infer<typeof auditRowSchema>;
