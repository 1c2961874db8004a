import type { z } from "zod";
import { configOf } from "../config.ts";
import { openDatabase } from "../db/database.ts";
import { findRun } from "../db/runs.ts";
import { listUsage } from "../db/usage.ts";
import type { Env } from "../env.ts";
import { isPriced, totalUsage, unpriced } from "../judge/spend.ts";
import { Problem } from "../problem.ts";
import { validate } from "../validate.ts";
import { type Budget, type runDetailSchema, runNameSchema } from "./shapes.ts";

type RunDetail = z.infer<typeof runDetailSchema>;

export async function describeRun(env: Env, name: string): Promise<RunDetail> {
  const db = openDatabase(env);
  const [run, usage] = await Promise.all([findRun(db, name), listUsage(db, name)]);
  if (!run) throw new Problem("not_found", "No run has that name. `rubricate runs list` shows them.");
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
