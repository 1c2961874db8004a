import { z } from "zod";
import { limits } from "../limits.ts";
import type { Scale } from "../rubric/rubric.ts";
import { chargeNames } from "./charges.ts";

/** In the order in which verdicts are listed. */
const subjects = ["criterion", "dimension", "overall", ...chargeNames] as const;

const passageSchema = z.strictObject({
  start: z.int().min(0).describe("In UTF-16 units of the graded answer: the text or transcript that the judge saw."),
  end: z.int().min(0),
  text: z.string().optional().describe("Absent when rescoring, since no text is stored."),
});
export type Passage = z.infer<typeof passageSchema>;

export const verdictSchema = z
  .strictObject({
    on: z.enum(subjects),
    index: z.int().min(0).describe("The criterion's or dimension's position, from 0."),
    value: z
      .number()
      .describe(
        "1 if the described thing is present (for a pitfall: the mistake is made), else 0. On a scale: the level.",
      ),
    reason: z.string().optional(),
    passages: z.array(passageSchema).optional().describe("For a charge: where the judge found it."),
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

export function inReadingOrder(a: Subject & Pick<Verdict, "draw">, b: typeof a): number {
  return (a.draw ?? -1) - (b.draw ?? -1) || subjects.indexOf(a.on) - subjects.indexOf(b.on) || a.index - b.index;
}

export function isOnRubric({ on }: Subject): boolean {
  return on === "criterion" || on === "dimension";
}

/** A subject's verdict as a share of its scale, from 0 to 1. */
export type Shares = (subject: Subject) => number;

export function sharesOf(verdicts: Verdict[]): Shares {
  const values: Partial<Record<Verdict["on"], number[]>> = {};
  for (const { on, index, value } of verdicts) {
    values[on] ??= [];
    values[on][index] = value;
  }
  return ({ on, index, scale = { min: 0, max: 1 } }) => {
    const value = values[on]?.[index];
    if (value === undefined) throw new Error(`No verdict on ${on} ${index}`);
    return (value - scale.min) / (scale.max - scale.min);
  };
}

/** What one call found, in the order of its items. This is the stored form. */
export type Findings = Pick<Verdict, "value" | "reason" | "passages">[];

export interface VerdictRow {
  key: string;
  findings: Findings;
}
