import type { z } from "zod";
import { readHeldOut } from "../../core/audits/held-out.ts";
import { Problem } from "../../core/problem.ts";
import type { monitorSettingsSchema } from "../../core/runs/monitor.ts";
import type { RunRecord } from "../../core/runs/run.ts";
import { type Budget, type RunDetail, runNameSchema } from "../../core/runs/run.ts";
import { totalUsage } from "../../core/usage.ts";
import { validate } from "../../core/validate.ts";
import { judgeNamed } from "../../llm/models.ts";
import { isPriced, unpriced } from "../../llm/spend.ts";
import { openDatabase } from "../../store/database.ts";
import { findRun } from "../../store/runs.ts";
import { listUsage } from "../../store/usage.ts";
import { configOf } from "../config.ts";
import type { Env } from "../env.ts";

/** The run, once its monitor has written all that it holds. */
export async function currentRun(env: Env, name: string): Promise<RunRecord> {
  const db = openDatabase(env);
  const run = await findRun(db, name);
  if (!run) throw new Problem("not_found", "No run has that name. `rubricate runs list` shows them.");
  return (await env.RUN.getByName(name).catchUp(name)) ? ((await findRun(db, name)) ?? run) : run;
}

export async function describeRun(env: Env, name: string): Promise<RunDetail> {
  const [run, usage] = await Promise.all([currentRun(env, name), listUsage(openDatabase(env), name)]);
  const charged = run.budget && (await env.RUN.getByName(name).charged());
  return { ...run, usage: totalUsage(usage), usage_by_key: usage, charged };
}

export async function setBudget(env: Env, name: string, budget: Budget): Promise<RunDetail> {
  validate(runNameSchema, name, "invalid_request", ["name"]);
  if (budget.cost !== undefined && ![...configOf(env).judges.values()].some(isPriced))
    throw unpriced("No judge has prices");
  await env.RUN.getByName(name).setBudget(name, budget);
  return describeRun(env, name);
}

export async function setMonitor(
  env: Env,
  name: string,
  { probe, keep_text }: z.infer<typeof monitorSettingsSchema>,
): Promise<RunDetail> {
  validate(runNameSchema, name, "invalid_request", ["name"]);
  if (probe) judgeNamed(configOf(env), probe.judge);
  const criteria = probe?.criteria ? readHeldOut(probe.criteria, ["probe", "criteria"]) : undefined;
  await env.RUN.getByName(name).setMonitor(name, {
    ...(probe !== undefined && { probe: probe ? { judge: probe.judge, criteria } : undefined }),
    ...(keep_text !== undefined && { keep_text }),
  });
  return describeRun(env, name);
}

export async function deleteRun(env: Env, name: string): Promise<RunDetail> {
  validate(runNameSchema, name, "invalid_request", ["name"]);
  const run = await describeRun(env, name);
  await env.RUN.getByName(name).forget(name);
  return run;
}
