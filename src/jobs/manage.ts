import type { z } from "zod";
import { generatorOf } from "../config.ts";
import { openDatabase } from "../db/database.ts";
import { createJob, findRunningJob, type JobRecord, listFailures, requireJob } from "../db/jobs.ts";
import { findRun } from "../db/runs.ts";
import { requireSet } from "../db/sets.ts";
import { listUsage } from "../db/usage.ts";
import type { Env } from "../env.ts";
import { newId } from "../hash.ts";
import { isPriced, totalUsage, unpriced } from "../judge/spend.ts";
import { Problem } from "../problem.ts";
import type { Budget } from "../runs/shapes.ts";
import { type JobTask, type jobDetailSchema, type jobSchema, runNameOf } from "./shapes.ts";

type JobDetail = z.infer<typeof jobDetailSchema>;

export function viewOfJob({ key_id: _, ...job }: JobRecord): z.infer<typeof jobSchema> {
  return job;
}

export async function describeJob(env: Env, id: string): Promise<JobDetail> {
  const db = openDatabase(env);
  const job = await requireJob(db, id);
  const [run, usage, failures] = await Promise.all([
    findRun(db, runNameOf(id)),
    listUsage(db, runNameOf(id)),
    listFailures(db, id, 100),
  ]);
  return { ...viewOfJob(job), budget: run?.budget ?? null, usage: totalUsage(usage), failures };
}

export async function startJob(
  env: Env,
  set: string,
  task: JobTask,
  budget: Budget | undefined,
  keyId: string,
): Promise<JobDetail> {
  const db = openDatabase(env);
  const { id: set_id } = await requireSet(db, set, "ready");
  await checkStart(env, set_id, budget);
  const id = newId("job");
  await createJob(db, { id, set_id, key_id: keyId, task });
  return launch(env, await requireJob(db, id), budget);
}

/** Takes up a job's failed and unfinished rows. Those that are done are not paid for again. */
export async function retryJob(env: Env, id: string, budget: Budget | undefined): Promise<JobDetail> {
  const job = await requireJob(openDatabase(env), id);
  await checkStart(env, job.set_id, budget);
  return launch(env, job, budget);
}

export async function cancelJob(env: Env, id: string): Promise<JobDetail> {
  await requireJob(openDatabase(env), id);
  await env.JOB.getByName(id).cancel(id);
  return describeJob(env, id);
}

export async function refuseIfBusy(env: Env, setId: string): Promise<void> {
  const running = await findRunningJob(openDatabase(env), setId);
  if (running) throw new Problem("conflict", `${running.id} is running on this set. Wait for it, or cancel it.`);
}

async function checkStart(env: Env, setId: string, budget: Budget | undefined): Promise<void> {
  const generator = generatorOf(env);
  if (budget?.cost !== undefined && !isPriced(generator)) throw unpriced(`${generator.model} has no prices`);
  await refuseIfBusy(env, setId);
}

async function launch(env: Env, job: JobRecord, budget: Budget | undefined): Promise<JobDetail> {
  const run = runNameOf(job.id);
  if (budget) await env.RUN.getByName(run).setBudget(run, budget);
  await env.JOB.getByName(job.id).start(job);
  return describeJob(env, job.id);
}
