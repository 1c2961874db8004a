import { and, desc, eq, getTableColumns, gt, gte, inArray, isNotNull, isNull, lt, sql } from "drizzle-orm";
import type { AuditedAnswer, Finding } from "../core/audits/audit.ts";
import type { Outcome } from "../core/audits/splices.ts";
import { Problem, type ProblemData } from "../core/problem.ts";
import { atomically, type Database, insertable, type Statement } from "./database.ts";
import { auditAnswers, auditRows, audits, editDrafts } from "./tables.ts";

export type AuditRecord = typeof audits.$inferSelect;
export type AuditRow = typeof auditRows.$inferSelect;
export type Rejection = ProblemData & { position: number };
export type NewAuditRow = Omit<AuditRow, "found" | "failure">;

export async function createAudit(
  db: Database,
  audit: Pick<AuditRecord, "id" | "name" | "key_id" | "set_id" | "task" | "warnings">,
): Promise<void> {
  await db.insert(audits).values({ ...audit, status: "uploading", total: 0, done: 0, failed: 0 });
}

export function findAudit(db: Database, id: string): Promise<AuditRecord | undefined> {
  return db.select().from(audits).where(eq(audits.id, id)).get();
}

export async function requireAudit(db: Database, id: string): Promise<AuditRecord> {
  const audit = await findAudit(db, id);
  if (!audit) throw new Problem("not_found", "No audit has that id. `rubricate audits list` shows them.");
  return audit;
}

export function listAudits(db: Database): Promise<Omit<AuditRecord, "report" | "warnings" | "key_id" | "set_id">[]> {
  const { report, warnings, key_id, set_id, ...listed } = getTableColumns(audits);
  return db.select(listed).from(audits).orderBy(desc(audits.created_at));
}

/** Its rows, answers and edits go with it. */
export async function deleteAudit(db: Database, id: string): Promise<void> {
  await db.delete(audits).where(eq(audits.id, id));
}

const rowAt = (id: string, position: number) => and(eq(auditRows.audit_id, id), eq(auditRows.position, position));
const isPending = and(isNull(auditRows.found), isNull(auditRows.failure));

/** Sending the same rows again changes nothing, so a client may retry. */
export function auditRowInserts(
  db: Database,
  id: string,
  start: number,
  length: number,
  rows: NewAuditRow[],
): Statement[] {
  const { audit_id, position } = auditRows;
  return [
    db.delete(auditRows).where(and(eq(audit_id, id), gte(position, start), lt(position, start + length))),
    ...insertable(rows, 7).map((chunk) => db.insert(auditRows).values(chunk)),
  ];
}

export async function countAnswers(db: Database, id: string): Promise<number> {
  const answers = sql<number | null>`sum(json_array_length(${auditRows.input}, '$.answers'))`;
  return (await db.select({ answers }).from(auditRows).where(eq(auditRows.audit_id, id)).get())?.answers ?? 0;
}

/** Sets an audit running over every row that is not done, those that failed included. */
export async function reopenAudit(db: Database, id: string): Promise<void> {
  const own = eq(auditRows.audit_id, id);
  const [total, done] = [own, and(own, isNotNull(auditRows.found))].map((where) => db.$count(auditRows, where));
  await db.batch([
    db
      .update(auditRows)
      .set({ found: null, failure: null })
      .where(and(own, isNotNull(auditRows.failure))),
    db
      .update(audits)
      .set({ status: "running", error: null, report: null, failed: 0, total, done })
      .where(eq(audits.id, id)),
  ]);
}

export async function closeAudit(
  db: Database,
  id: string,
  end: Pick<AuditRecord, "status" | "error" | "report">,
): Promise<void> {
  await db
    .update(audits)
    .set(end)
    .where(and(eq(audits.id, id), eq(audits.status, "running")));
}

export function findPendingRows(
  db: Database,
  id: string,
  after: number,
  limit: number,
): Promise<{ position: number }[]> {
  const { audit_id, position } = auditRows;
  return db
    .select({ position })
    .from(auditRows)
    .where(and(eq(audit_id, id), gt(position, after), isPending))
    .orderBy(position)
    .limit(limit);
}

export function findRow(db: Database, id: string, position: number): Promise<AuditRow | undefined> {
  return db.select().from(auditRows).where(rowAt(id, position)).get();
}

export interface Examined {
  found?: unknown;
  answers?: AuditedAnswer[];
  failure?: ProblemData;
}

export async function recordRow(
  db: Database,
  id: string,
  position: number,
  { found, answers = [], failure }: Examined,
): Promise<void> {
  const counter = failure ? { failed: sql`failed + 1` } : { done: sql`done + 1` };
  const rows = answers.map((answer, place) => ({ ...answer, audit_id: id, position, place }));
  await atomically(db, [
    db.delete(auditAnswers).where(and(eq(auditAnswers.audit_id, id), eq(auditAnswers.position, position))),
    ...insertable(rows, 8).map((chunk) => db.insert(auditAnswers).values(chunk)),
    db.update(auditRows).set({ found, failure }).where(rowAt(id, position)),
    db.update(audits).set(counter).where(eq(audits.id, id)),
  ]);
}

export async function listFindings(db: Database, id: string): Promise<Finding<unknown>[]> {
  const { audit_id, position, source_id, rubric, prompt_key, found } = auditRows;
  return db
    .select({ position, id: source_id, rubric_id: rubric, promptKey: prompt_key, found })
    .from(auditRows)
    .where(and(eq(audit_id, id), isNotNull(found)))
    .orderBy(position);
}

export async function listFailedRows(db: Database, id: string, limit: number): Promise<Rejection[]> {
  const { audit_id, position, failure } = auditRows;
  const rows = await db
    .select({ position, failure })
    .from(auditRows)
    .where(and(eq(audit_id, id), isNotNull(failure)))
    .orderBy(position)
    .limit(limit);
  return rows.map((row) => ({ position: row.position, ...(row.failure as ProblemData) }));
}

/** Rows from `start` on, with their answers: all of them, or the originals and one edit's. */
export async function listAuditedRows(
  db: Database,
  id: string,
  { start, limit, edit }: { start: number; limit: number; edit?: string },
): Promise<(AuditRow & { answers: AuditedAnswer[] })[]> {
  const rows = await db
    .select()
    .from(auditRows)
    .where(and(eq(auditRows.audit_id, id), gte(auditRows.position, start)))
    .orderBy(auditRows.position)
    .limit(limit);
  const { audit_id, position, place, response, variant, text, rejected, marks } = auditAnswers;
  const end = (rows.at(-1)?.position ?? -1) + 1;
  const answers = await db
    .select({ position, answer: { response, variant, text, rejected, marks } })
    .from(auditAnswers)
    .where(
      and(
        eq(audit_id, id),
        gte(position, start),
        lt(position, end),
        edit ? inArray(variant, ["original", edit]) : undefined,
      ),
    )
    .orderBy(position, place);
  const byRow = Map.groupBy(answers, (each) => each.position);
  return rows.map((row) => ({ ...row, answers: (byRow.get(row.position) ?? []).map(({ answer }) => answer) }));
}

export async function findDraft(db: Database, key: string): Promise<Outcome | undefined> {
  return (await db.select().from(editDrafts).where(eq(editDrafts.key, key)).get())?.outcome;
}

export async function storeDraft(db: Database, draft: typeof editDrafts.$inferInsert): Promise<void> {
  await atomically(db, [db.insert(editDrafts).values(draft).onConflictDoNothing()]);
}
