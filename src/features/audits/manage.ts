import type { z } from "zod";
import type { AuditDetail, AuditTask, auditedRowSchema } from "../../core/audits/audit.ts";
import { needsEditor } from "../../core/audits/edits.ts";
import { readHeldOut } from "../../core/audits/held-out.ts";
import { newId } from "../../core/hash.ts";
import { limits } from "../../core/limits.ts";
import { Problem } from "../../core/problem.ts";
import type { Budget } from "../../core/runs/run.ts";
import { refuseUnusedOptions } from "../../core/scoring/plan.ts";
import type { Model } from "../../llm/models.ts";
import { embeddedNotice, generatorOf, judgeNamed } from "../../llm/models.ts";
import {
  type AuditRecord,
  countAnswers,
  createAudit,
  deleteAudit,
  listAuditedRows,
  listFailedRows,
  type Rejection,
  requireAudit,
} from "../../store/audits.ts";
import { type Database, openDatabase } from "../../store/database.ts";
import { requireSet } from "../../store/sets.ts";
import { configOf } from "../config.ts";
import type { Env } from "../env.ts";
import { setJobBudget, spendingOf } from "../jobs/spending.ts";
import { kindOf } from "./kinds.ts";
import { settingsOf } from "./row-scorer.ts";
import { readRows } from "./rows.ts";

export interface AuditRequest {
  task: AuditTask;
  name?: string;
  set?: string;
  budget?: Budget;
  rows?: unknown[];
}

/** With rows it starts at once, and one bad row refuses it. Without, it waits for them. */
export async function openAudit(
  env: Env,
  { name, set, budget, rows, ...request }: AuditRequest,
  key_id: string,
): Promise<AuditDetail> {
  const db = openDatabase(env);
  const task = checkedTask(request.task);
  const models = modelsOf(env, task);
  const audit = {
    id: newId("au"),
    name: name ?? task.kind,
    key_id,
    task,
    warnings: warningsOf(env, task, models),
    set_id: set ? (await requireSet(db, set, "ready")).id : null,
  };
  const read = rows && (await readRows(db, audit, 0, rows));
  if (read?.rejected[0]) throw Problem.from(read.rejected[0]);
  await setJobBudget(env, audit.id, budget, models);
  await createAudit(db, audit);
  await read?.store();
  return read ? startAudit(env, audit.id) : describeAudit(env, audit.id);
}

export async function addRows(db: Database, id: string, start: number, rows: unknown[]): Promise<Rejection[]> {
  const audit = await requireAudit(db, id);
  if (audit.status !== "uploading") throw new Problem("conflict", "This audit has started, and takes no more rows.");
  const read = await readRows(db, audit, start, rows);
  await read.store();
  return read.rejected;
}

/** Starts an audit, or takes up its failed and unfinished rows. Nothing is paid for twice. */
export async function startAudit(env: Env, id: string, budget?: Budget): Promise<AuditDetail> {
  const db = openDatabase(env);
  const { task, status } = await requireAudit(db, id);
  const answers = await countAnswers(db, id);
  if (answers === 0) throw new Problem("conflict", "This audit has no rows. Send some first.");
  if (answers > limits.auditAnswers)
    throw new Problem(
      "too_large",
      `An audit may hold ${limits.auditAnswers} responses, and this has ${answers}. Take a sample.`,
    );
  await setJobBudget(env, id, budget, modelsOf(env, task));
  if (status !== "running") await env.JOB.getByName(id).start(id);
  return describeAudit(env, id);
}

export async function cancelAudit(env: Env, id: string): Promise<AuditDetail> {
  await requireAudit(openDatabase(env), id);
  await env.JOB.getByName(id).cancel(id);
  return describeAudit(env, id);
}

export async function removeAudit(env: Env, id: string): Promise<AuditDetail> {
  const audit = await describeAudit(env, id);
  if (audit.status === "running") throw new Problem("conflict", "This audit is running. Cancel it first.");
  await deleteAudit(openDatabase(env), id);
  return audit;
}

export async function describeAudit(env: Env, id: string): Promise<AuditDetail> {
  const db = openDatabase(env);
  const { key_id: _, set_id: __, ...audit } = await requireAudit(db, id);
  const [spending, failures] = await Promise.all([spendingOf(db, id), listFailedRows(db, id, 100)]);
  return { ...audit, ...spending, failures };
}

export async function auditedRows(
  db: Database,
  id: string,
  page: { start: number; limit: number; edit?: string },
): Promise<{ rows: z.infer<typeof auditedRowSchema>[]; next: number | null }> {
  await requireAudit(db, id);
  const rows = (await listAuditedRows(db, id, page)).map(({ position, source_id, rubric, input, answers }) => ({
    position,
    id: source_id,
    prompt: input.prompt,
    rubric,
    answers,
  }));
  return { rows, next: rows.length === page.limit ? (rows.at(-1)?.position ?? 0) + 1 : null };
}

function checkedTask(task: AuditTask): AuditTask {
  const methods = kindOf(task).methods(task);
  const settings = settingsOf(task, methods);
  refuseUnusedOptions([settings.method, ...settings.also], settings);
  if (settings.length_penalty?.unit === "tokens") {
    const advice = 'An audit has no token counts. Set the unit to "characters", with its start and end.';
    throw new Problem("invalid_request", advice, ["task", "length_penalty", "unit"]);
  }
  return task.kind === "evaluation" && task.held_out
    ? { ...task, held_out: readHeldOut(task.held_out, ["task", "held_out"]) }
    : task;
}

/** Throws for a judge that the service does not have. */
function modelsOf(env: Env, task: AuditRecord["task"]): Model[] {
  const second =
    task.kind === "evaluation" ? task.held_out_judge : task.kind === "agreement" ? task.against : undefined;
  const named = second && second !== "labels" && second !== "draw" ? [judgeNamed(configOf(env), second)] : [];
  const judge = judgeNamed(configOf(env), task.judge);
  if (task.kind === "agreement" && named[0]?.identity === judge.identity) {
    const advice = "That is the same judge, and would agree with its own stored verdicts. Use `draw` to ask it afresh.";
    throw new Problem("invalid_request", advice, ["task", "against"]);
  }
  return [judge, ...named];
}

function warningsOf(env: Env, task: AuditTask, [judge, second]: Model[]): string[] {
  const editor = task.kind === "edits" && task.edits.some(needsEditor) ? generatorOf(configOf(env)) : undefined;
  const warnings = [
    [judge, second, editor].some((model) => model?.binding) && embeddedNotice,
    editor?.identity === judge?.identity &&
      "The judge also writes the edits, and may favour its own words. Set GENERATOR_MODEL to another model.",
    task.kind === "evaluation" &&
      (second ?? judge)?.identity === judge?.identity &&
      "One judge scores both axes. If training used it, name another as `held_out_judge`.",
  ];
  return warnings.filter((warning) => typeof warning === "string");
}
