import { z } from "zod";
import { describeError, isStorageFault, log, requestId } from "../core/log.ts";
import { catalogue, Problem, type ProblemCode } from "../core/problem.ts";

export const problemSchema = z
  .object({
    type: z.string(),
    title: z.string(),
    status: z.int(),
    detail: z.string().describe("The cause, and what to do."),
    code: z.enum(Object.keys(catalogue) as ProblemCode[]),
    retryable: z.boolean().describe("Whether the same request may succeed later."),
    pointer: z.string().optional().describe("A JSON pointer to the field at fault."),
  })
  .meta({ id: "Problem" });
export type ProblemBody = z.infer<typeof problemSchema>;

/** An unexpected error's own text goes to the log, never to the caller. */
export function toProblem(error: unknown): Problem {
  if (error instanceof Problem) return error;
  const seeLog = `The service's log has the cause, under ${requestId.getStore()}.`;
  log("internal_error", { error: describeError(error) });
  if (isStorageFault(error))
    return new Problem("storage_unavailable", `\`rubricate status\` shows whether it is full. ${seeLog}`);
  if ((error as { overloaded?: boolean } | undefined)?.overloaded)
    return new Problem("overloaded", "Send this again shortly.");
  return new Problem("internal_error", `Try again. ${seeLog}`);
}

export function problemResponse({ data }: Problem): Response {
  const { status, title, retryable } = catalogue[data.code];
  const body: ProblemBody = { type: `/docs#${data.code}`, title, status, retryable, ...data };
  const challenge = status === 401 ? { "www-authenticate": 'Bearer realm="rubricate"' } : undefined;
  const wait = retryable && (status === 429 || status === 503) ? { "retry-after": "5" } : undefined;
  return Response.json(body, {
    status,
    headers: { "content-type": "application/problem+json", ...challenge, ...wait },
  });
}
