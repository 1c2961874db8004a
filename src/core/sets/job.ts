import { z } from "zod";
import { domainSchema } from "../rubric/domains.ts";
import { budgetSchema } from "../runs/run.ts";
import { usageSchema } from "../usage.ts";

export const jobStatuses = ["running", "done", "cancelled", "stopped"] as const;

export const jobTaskSchema = z.strictObject({
  kind: z.enum(["generate", "compile"]).describe("Either works only on rows that lack what it makes."),
  domain: domainSchema.default("general"),
  compile: z.boolean().default(false).describe("With `generate`: also compiles."),
  use_reference: z
    .boolean()
    .default(true)
    .describe("With `generate`: shows the generator each row's reference answer."),
  check_coverage: z.boolean().default(false),
});
export type JobTask = z.infer<typeof jobTaskSchema>;

/** What jobs and audits both report. */
export const progressFields = {
  total: z.int(),
  done: z.int(),
  failed: z.int(),
  error: z.object({ code: z.string(), detail: z.string() }).nullable(),
  created_at: z.int(),
};
export const rowProblemsSchema = z.array(z.object({ position: z.int(), code: z.string(), detail: z.string() }));

export const jobSchema = z
  .object({
    id: z.string(),
    set_id: z.string(),
    task: jobTaskSchema,
    status: z.enum(jobStatuses).describe("`stopped`: by its budget or a fault of the generator. `error` says which."),
    ...progressFields,
  })
  .meta({ id: "Job" });

export const jobDetailSchema = z.object({
  ...jobSchema.shape,
  budget: budgetSchema.nullable(),
  usage: usageSchema,
  failures: rowProblemsSchema.describe("The first 100."),
});

export type Job = z.infer<typeof jobSchema>;
export type JobDetail = z.infer<typeof jobDetailSchema>;
