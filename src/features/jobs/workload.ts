import type { Problem, ProblemCode, ProblemData } from "../../core/problem.ts";
import type { Job } from "../../core/sets/job.ts";
import type { CallContext } from "../../engine/context.ts";

export interface PendingRow {
  position: number;
  /** Does the row and records it. Gives its failure, if it had one. Doing it again costs nothing. */
  work(context: CallContext): Promise<ProblemData | undefined>;
}

/** What a Job object works through. What is left to do is found from D1, so a restart loses none of it. */
export interface Workload {
  id: string;
  key_id: string;
  isRunning: boolean;
  rowsAtOnce(): number;
  /** Few enough for one invocation's 1,000 D1 queries. */
  pending(after: number): Promise<PendingRow[]>;
  reopen(): Promise<void>;
  close(status: Exclude<Job["status"], "running">, error?: ProblemData): Promise<void>;
}

const rowFaults: ProblemCode[] = [
  "generation_failed",
  "compilation_failed",
  "generator_unavailable",
  "invalid_rubric",
  "too_large",
];

/** Any other fault, such as a spent budget or a bad key, stops the job. */
export function isRowFault({ code }: Problem): boolean {
  return rowFaults.includes(code);
}

/** Whether a model gave no answer at all, as opposed to one that could not be used. */
export function isOutage(failure: ProblemData | undefined): boolean {
  return (
    failure?.code === "generator_unavailable" ||
    (failure?.code === "response_unscored" && /^judge_/.test(failure.detail))
  );
}
