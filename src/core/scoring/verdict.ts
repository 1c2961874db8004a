import { z } from "zod";
import { limits } from "../limits.ts";
import type { Scale } from "../rubric/rubric.ts";

export const verdictSchema = z
  .strictObject({
    on: z.enum(["criterion", "dimension", "overall"]),
    index: z.int().min(0).describe("The criterion's or dimension's position, from 0."),
    value: z
      .number()
      .describe(
        "1 if the described thing is present (for a pitfall: the mistake is made), else 0. On a scale: the level.",
      ),
    reason: z.string().optional(),
    draw: z.int().min(0).lt(limits.draws).optional().describe("Present when there are several draws."),
    by: z.literal("rule").optional().describe("Present when a rule decided, not the judge."),
  })
  .meta({ id: "Verdict" });
export type Verdict = z.infer<typeof verdictSchema>;

/** One thing that needs a verdict. */
export interface Subject {
  on: Verdict["on"];
  index: number;
  /** Absent for yes or no. */
  scale?: Scale;
}

/** A subject's verdict as a share of its scale, from 0 to 1. */
export type Shares = (subject: Subject) => number;

export function sharesOf(verdicts: Verdict[]): Shares {
  const values: Record<Verdict["on"], number[]> = { criterion: [], dimension: [], overall: [] };
  for (const { on, index, value } of verdicts) values[on][index] = value;
  return ({ on, index, scale = { min: 0, max: 1 } }) => {
    const value = values[on][index];
    if (value === undefined) throw new Error(`No verdict on ${on} ${index}`);
    return (value - scale.min) / (scale.max - scale.min);
  };
}

/** What one call found, in the order of its items. This is the stored form. */
export type Findings = { value: number; reason?: string }[];

export interface VerdictRow {
  key: string;
  findings: Findings;
}
