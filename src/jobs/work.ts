import type { RowOutcome } from "../db/jobs.ts";
import type { Env } from "../env.ts";
import { compileRubric, generateRubric } from "../generate/commission.ts";
import { Problem, type ProblemCode } from "../problem.ts";
import type { Payer } from "../rewards/account.ts";
import type { SetItem } from "../rubric/read-row.ts";
import type { JobTask } from "./shapes.ts";

const rowDeadlineMs = 240_000;

/** Faults of one row. Any other, such as a spent budget or a bad key, is thrown and stops the job. */
const rowFaults: ProblemCode[] = ["generation_failed", "compilation_failed", "generator_unavailable", "invalid_rubric"];

/** Does a job's work on one row. Each result is stored as it is made, so doing a row again costs nothing. */
export async function workOn(
  env: Env,
  task: JobTask,
  row: SetItem & { position: number },
  payer: Payer,
): Promise<RowOutcome> {
  const commission = { payer, priority: "background", deadline: Date.now() + rowDeadlineMs } as const;
  const outcome: RowOutcome = { position: row.position };
  try {
    const brief = {
      prompt: row.prompt,
      reference: task.use_reference ? row.reference : undefined,
      domain: task.domain,
    };
    const rubric = row.rubric ?? (await generateRubric(env, brief, commission)).record.rubric;
    if (!row.rubric) outcome.rubricId = rubric.id;
    if (task.kind === "compile" || task.compile) await compileRubric(env, { rubric }, task, commission);
    return outcome;
  } catch (error) {
    if (error instanceof Problem && rowFaults.includes(error.code)) return { ...outcome, failure: error.data };
    throw error;
  }
}
