import { z } from "zod";
import { describeError, log } from "../log.ts";
import { catalogue, Problem, type ProblemCode } from "../problem.ts";

export const problemSchema = z
  .object({
    type: z.string(),
    title: z.string(),
    status: z.int(),
    detail: z.string().describe("The cause, and what to do."),
    code: z.enum(Object.keys(catalogue) as [ProblemCode, ...ProblemCode[]]),
    retryable: z.boolean().describe("Whether the same request may succeed later."),
    pointer: z.string().optional().describe("A JSON pointer to the field at fault."),
  })
  .meta({ id: "Problem" });
export type ProblemBody = z.infer<typeof problemSchema>;

/** An unexpected error's own text goes to the log, never to the caller. */
export function toProblem(error: unknown): Problem {
  if (error instanceof Problem) return error;
  const incident = crypto.randomUUID();
  log("internal_error", { incident, error: describeError(error) });
  return new Problem("internal_error", `Try again. The service's log has the cause, under ${incident}.`);
}

export function problemResponse({ data }: Problem): Response {
  const { status, title, retryable } = catalogue[data.code];
  const body: ProblemBody = { type: `/docs#${data.code}`, title, status, retryable, ...data };
  const challenge = status === 401 ? { "www-authenticate": 'Bearer realm="rubricate"' } : undefined;
  return Response.json(body, { status, headers: { "content-type": "application/problem+json", ...challenge } });
}
