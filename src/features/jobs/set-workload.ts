import { batchedWrite } from "../../core/async/batched.ts";
import { Problem } from "../../core/problem.ts";
import type { JobTask } from "../../core/sets/job.ts";
import type { CallContext } from "../../engine/context.ts";
import { startingLimit } from "../../engine/scheduling/concurrency-limit.ts";
import { generatorOf } from "../../llm/models.ts";
import { openDatabase } from "../../store/database.ts";
import { closeJob, findJob, findPending, type RowOutcome, recordOutcomes, reopenJob } from "../../store/jobs.ts";
import type { PlacedItem } from "../../store/sets.ts";
import { configOf } from "../config.ts";
import type { Env } from "../env.ts";
import { compileRubric, generateRubric } from "../rubrics/generate.ts";
import { isRowFault, type Workload } from "./workload.ts";

const rowsPerAlarm = 400;

/** Generating or compiling a set's rubrics. */
export async function setWorkload(env: Env, id: string): Promise<Workload | undefined> {
  const db = openDatabase(env);
  const job = await findJob(db, id);
  if (!job) return undefined;
  const record = batchedWrite<RowOutcome>((outcomes) => recordOutcomes(db, job, outcomes));
  return {
    ...job,
    isRunning: job.status === "running",
    rowsAtOnce: () => generatorOf(configOf(env)).concurrency ?? startingLimit,
    pending: async (after) =>
      (await findPending(db, job, after, rowsPerAlarm)).map((row) => ({
        position: row.position,
        async work(context) {
          const outcome = await workOn(env, job.task, row, context);
          await record(outcome);
          return outcome.failure;
        },
      })),
    reopen: () => reopenJob(db, job),
    close: (status, error) => closeJob(db, id, status, error),
  };
}

async function workOn(env: Env, task: JobTask, row: PlacedItem, context: CallContext): Promise<RowOutcome> {
  const outcome: RowOutcome = { position: row.position };
  try {
    const request = {
      prompt: row.prompt,
      reference: task.use_reference ? row.reference : undefined,
      domain: task.domain,
    };
    const rubric = row.rubric ?? (await generateRubric(env, request, context)).value.rubric;
    if (!row.rubric) outcome.rubricId = rubric.id;
    if (task.kind === "compile" || task.compile) await compileRubric(env, { rubric }, task, context);
    return outcome;
  } catch (error) {
    if (error instanceof Problem && isRowFault(error)) return { ...outcome, failure: error.data };
    throw error;
  }
}
