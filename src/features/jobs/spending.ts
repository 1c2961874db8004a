import type { Budget } from "../../core/runs/run.ts";
import type { Usage } from "../../core/usage.ts";
import { totalUsage } from "../../core/usage.ts";
import { refuseUnpriced } from "../../engine/account.ts";
import type { Payer } from "../../engine/context.ts";
import type { Model } from "../../llm/models.ts";
import type { Database } from "../../store/database.ts";
import { findRun } from "../../store/runs.ts";
import { listUsage } from "../../store/usage.ts";
import type { Env } from "../env.ts";

/** A job or an audit spends as a run does, under a name that no caller's run can have. */
function runNameOf(id: string): string {
  return `job:${id}`;
}

export async function setJobBudget(env: Env, id: string, budget: Budget | undefined, models: Model[]): Promise<void> {
  for (const model of models) refuseUnpriced(budget, model);
  if (budget) await env.RUN.getByName(runNameOf(id)).setBudget(runNameOf(id), budget);
}

export async function payerOf(db: Database, { id, key_id }: { id: string; key_id: string }): Promise<Payer> {
  return { keyId: key_id, run: runNameOf(id), budget: (await findRun(db, runNameOf(id)))?.budget };
}

export async function spendingOf(db: Database, id: string): Promise<{ budget: Budget | null; usage: Usage }> {
  const [run, usage] = await Promise.all([findRun(db, runNameOf(id)), listUsage(db, runNameOf(id))]);
  return { budget: run?.budget ?? null, usage: totalUsage(usage) };
}
