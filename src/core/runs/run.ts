import { z } from "zod";
import { usageSchema } from "../usage.ts";
import type { MonitorSettings } from "./monitor.ts";
import { alarmSchema, monitorSettingsSchema } from "./monitor.ts";

export const runNameSchema = z
  .string()
  .regex(
    /^[\p{L}\p{N}][\p{L}\p{N}_.@+=-]{0,127}$/u,
    "must be up to 128 letters, digits and _ . @ + = -, such as med-4b.",
  );

const amountSchema = z.object({
  calls: z.int().min(0).describe("Judge and generator calls, retries included."),
  tokens: z.int().min(0).describe("Input and output together."),
  cost: z.number().min(0).describe("In the currency of the prices in the service's settings."),
});
export type Amount = z.infer<typeof amountSchema>;
export const measures = Object.keys(amountSchema.shape) as (keyof Amount)[];

export const budgetSchema = amountSchema.partial().strict().meta({ id: "Budget" });
export type Budget = z.infer<typeof budgetSchema>;
export const resumeSchema = z.strictObject({
  budget: budgetSchema.optional().describe("Replaces its budget. What it has spent still counts."),
});

const scorerSchema = z.object({
  id: z.string(),
  settings: z.record(z.string(), z.unknown()).describe("What the id fingerprints."),
});
export type Scorer = z.infer<typeof scorerSchema>;

export const usageByKeySchema = z.array(z.object({ run: z.string(), key_id: z.string(), ...usageSchema.shape }));

export const runSchema = z
  .object({
    name: z.string(),
    scorers: z.array(scorerSchema).describe("Every scorer that the run has had, the current one last."),
    budget: budgetSchema.nullable(),
    monitor: monitorSettingsSchema.nullable(),
    alarms: z.array(alarmSchema),
    usage: usageSchema,
    created_at: z.int().describe("Milliseconds since 1970."),
  })
  .meta({ id: "Run" });

export const runDetailSchema = runSchema.extend({
  charged: amountSchema.nullable().describe("What counts against the budget: usage, and calls that never settled."),
  usage_by_key: usageByKeySchema,
});

export type RunDetail = z.infer<typeof runDetailSchema>;

export interface RunRecord extends Omit<z.infer<typeof runSchema>, "usage" | "monitor"> {
  monitor: MonitorSettings | null;
}
