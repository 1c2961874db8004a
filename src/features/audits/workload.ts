import { isCausedByResponse } from "../../core/failure.ts";
import { Problem } from "../../core/problem.ts";
import { causeOf } from "../../core/rewards/fill.ts";
import type { CallContext } from "../../engine/context.ts";
import { taskReader } from "../../engine/read-groups.ts";
import { judgeNamed } from "../../llm/models.ts";
import {
  type AuditRecord,
  type AuditRow,
  closeAudit,
  type Examined,
  findAudit,
  findPendingRows,
  findRow,
  listFindings,
  recordRow,
  reopenAudit,
} from "../../store/audits.ts";
import { openDatabase } from "../../store/database.ts";
import { storeIn } from "../../store/engine-store.ts";
import { configOf } from "../config.ts";
import type { Env } from "../env.ts";
import { isRowFault, type Workload } from "../jobs/workload.ts";
import { kindOf } from "./kinds.ts";
import { RowScorer } from "./row-scorer.ts";

/** A row takes up to four D1 queries. */
const rowsPerAlarm = 200;

export async function auditWorkload(env: Env, id: string): Promise<Workload | undefined> {
  const db = openDatabase(env);
  const audit = await findAudit(db, id);
  if (!audit) return undefined;
  const { task } = audit;
  // A row of an edit audit holds many copies of its answers, and makes many calls by itself.
  const mostRows = task.kind === "edits" ? 16 : 64;
  return {
    ...audit,
    isRunning: audit.status === "running",
    rowsAtOnce: () => Math.min(mostRows, judgeNamed(configOf(env), task.judge).concurrency ?? mostRows),
    pending: async (after) =>
      (await findPendingRows(db, id, after, rowsPerAlarm)).map(({ position }) => ({
        position,
        async work(context) {
          const row = await findRow(db, id, position);
          const examined = row && (await examine(env, audit, row, context));
          if (examined) await recordRow(db, id, position, examined);
          return examined?.failure;
        },
      })),
    reopen: () => reopenAudit(db, id),
    async close(status, error) {
      // A report that cannot be made must not keep its audit from being cancelled.
      const reporting = listFindings(db, id).then((findings) => kindOf(task).report(findings, task));
      const report = await (status === "done" ? reporting : reporting.catch(() => null));
      await closeAudit(db, id, { status, error: error ?? null, report });
    },
  };
}

/** A row that a model failed on in part still reports the rest, and counts as failed so that a retry takes it up. */
async function examine(
  env: Env,
  audit: AuditRecord,
  { input, rubric }: AuditRow,
  context: CallContext,
): Promise<Examined> {
  const given = { prompt: input.prompt, rubric };
  try {
    const readTask = await taskReader(storeIn(openDatabase(env)), [given]);
    const scorer = new RowScorer(env, audit, context, input, readTask(given, []));
    const { found, answers } = await kindOf(audit.task).examine(scorer, audit.task);
    const unscored = answers
      .flatMap(({ marks }) => Object.values(marks).map(({ result }) => result))
      .find((result) => result.status === "unscored" && !isCausedByResponse(result.error));
    const failure = unscored ? new Problem("response_unscored", causeOf(unscored)) : scorer.fault;
    return { found, answers, failure: failure?.data };
  } catch (error) {
    if (error instanceof Problem && isRowFault(error)) return { failure: error.data };
    throw error;
  }
}
