import { z } from "zod";

/** Why one question went unanswered, and how many times it may happen before we stop asking. */
export const triesAllowed = {
  judge_unreachable: 5,
  judge_error: 5,
  judge_away: 10,
  judge_timeout: 3,
  judge_rate_limited: 12,
  judge_rejected: 1,
  reply_unreadable: 3,
  reply_truncated: 3,
  reply_looping: 3,
  response_too_long: 1,
  response_filtered: 1,
  response_mimics_verdict: 1,
  verdict_not_stored: 1,
} as const;
export type FailureCode = keyof typeof triesAllowed;

export const failureSchema = z
  .object({
    code: z.enum(Object.keys(triesAllowed) as FailureCode[]),
    message: z.string(),
  })
  .meta({ id: "Failure" });
export type Failure = z.infer<typeof failureSchema>;

export function isCausedByResponse({ code }: Failure): boolean {
  return code.startsWith("response_");
}
