import { RE2JS } from "re2js";
import { z } from "zod";
import { limits } from "../limits.ts";

const ignoreCase = z.boolean().default(false);
const count = z.int().min(0).optional();

/** RE2 runs in linear time, so no pattern can hang the service on a policy's output. */
export function compilePattern(pattern: string, ignoringCase: boolean): RE2JS {
  return RE2JS.compile(pattern, ignoringCase ? RE2JS.CASE_INSENSITIVE : 0);
}

const pattern = z
  .string()
  .min(1)
  .max(limits.patternCharacters, { abort: true })
  .superRefine((source, context) => {
    try {
      compilePattern(source, false);
    } catch (error) {
      context.addIssue(`${(error as Error).message}. Patterns use RE2 syntax: no lookaround or backreferences.`);
    }
  });

export const ruleSchema = z
  .discriminatedUnion("type", [
    z.strictObject({ type: z.literal("exact"), value: z.string().min(1), ignore_case: ignoreCase }),
    z.strictObject({ type: z.literal("contains"), value: z.string().min(1), ignore_case: ignoreCase }),
    z.strictObject({ type: z.literal("number"), value: z.number(), tolerance: z.number().min(0).default(0) }),
    z.strictObject({ type: z.literal("regex"), pattern, ignore_case: ignoreCase }),
    z
      .strictObject({
        type: z.literal("length"),
        unit: z.enum(["characters", "words"]).default("characters"),
        min: count,
        max: count,
      })
      .refine(({ min, max }) => (min ?? max) !== undefined && (min ?? 0) <= (max ?? Number.POSITIVE_INFINITY), {
        error: "a length rule needs `min`, `max` or both, with `min` no larger than `max`.",
      }),
  ])
  .meta({ id: "Rule", description: "Decides a criterion by program, with no judge call." });
export type Rule = z.infer<typeof ruleSchema>;

/** Raised when a rule comes to decide otherwise, so that its stored verdicts lapse and the scorer changes. */
export const ruleRevisions: Partial<Record<Rule["type"], number>> = { number: 2 };
