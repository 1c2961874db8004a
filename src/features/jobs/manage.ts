import { newId } from "../../core/hash.ts";
import { Problem } from "../../core/problem.ts";
import type { Budget } from "../../core/runs/run.ts";
import type { Job, JobDetail, JobTask } from "../../core/sets/job.ts";
import { generatorOf } from "../../llm/models.ts";
import { openDatabase } from "../../store/database.ts";
import { createJob, findRunningJob, type JobRecord, listFailures, requireJob } from "../../store/jobs.ts";
import { requireSet } from "../../store/sets.ts";
import { configOf } from "../config.ts";
import type { Env } from "../env.ts";
import { setJobBudget, spendingOf } from "./spending.ts";

export function viewOfJob({ key_id: _, ...job }: JobRecord): Job {
  return job;
}

export async function describeJob(env: Env, id: string): Promise<JobDetail> {
  const db = openDatabase(env);
  const job = await requireJob(db, id);
  const [spending, failures] = await Promise.all([spendingOf(db, id), listFailures(db, id, 100)]);
  return { ...viewOfJob(job), ...spending, failures };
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
  const id = newId("job");
  await prepare(env, id, set_id, budget);
  await createJob(db, { id, set_id, key_id: keyId, task });
  await env.JOB.getByName(id).start(id);
  return describeJob(env, id);
}

/** Takes up a job's failed and unfinished rows. Those that are done are not paid for again. */
export async function retryJob(env: Env, id: string, budget: Budget | undefined): Promise<JobDetail> {
  const job = await requireJob(openDatabase(env), id);
  await prepare(env, id, job.set_id, budget);
  await env.JOB.getByName(id).start(id);
  return describeJob(env, id);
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

async function prepare(env: Env, id: string, setId: string, budget: Budget | undefined): Promise<void> {
  await refuseIfBusy(env, setId);
  await setJobBudget(env, id, budget, [generatorOf(configOf(env))]);
}
