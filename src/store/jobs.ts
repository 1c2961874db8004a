import { and, count, desc, eq, gt, isNotNull, isNull, notExists, type SQL, sql } from "drizzle-orm";
import { Problem, type ProblemData } from "../core/problem.ts";
import type { JobDetail, JobTask } from "../core/sets/job.ts";
import { atomically, type Database } from "./database.ts";
import { findItems, inRange, type PlacedItem, versionOf } from "./sets.ts";
import { jobFailures, jobs, rubrics, setItems } from "./tables.ts";

export type JobRecord = typeof jobs.$inferSelect;

export async function createJob(
  db: Database,
  job: Pick<JobRecord, "id" | "set_id" | "key_id" | "task">,
): Promise<void> {
  await db.insert(jobs).values({ ...job, status: "stopped", total: 0, done: 0, failed: 0 });
}

export async function requireJob(db: Database, id: string): Promise<JobRecord> {
  const job = await findJob(db, id);
  if (!job) throw new Problem("not_found", "No job has that id. `rubricate jobs list` shows them.");
  return job;
}

export function findJob(db: Database, id: string): Promise<JobRecord | undefined> {
  return db.select().from(jobs).where(eq(jobs.id, id)).get();
}

export function listJobs(db: Database): Promise<JobRecord[]> {
  return db.select().from(jobs).orderBy(desc(jobs.created_at));
}

export function findRunningJob(db: Database, setId: string): Promise<JobRecord | undefined> {
  return db
    .select()
    .from(jobs)
    .where(and(eq(jobs.set_id, setId), eq(jobs.status, "running")))
    .get();
}

/** Rows that still lack what the job makes. Work is found from the rows themselves, so a restart loses none. */
function lacking({ kind, compile }: JobTask): SQL | undefined {
  const uncompiled = and(isNull(setItems.compilation_id), isNull(rubrics.compilation_id));
  if (kind === "compile") return and(isNotNull(setItems.rubric_id), uncompiled);
  return compile ? uncompiled : isNull(setItems.rubric_id);
}

/** Sets a job running over every row that still needs it, those that failed included. */
export async function reopenJob(db: Database, job: JobRecord): Promise<void> {
  const [left] = await db
    .select({ rows: count() })
    .from(setItems)
    .leftJoin(rubrics, eq(rubrics.id, setItems.rubric_id))
    .where(and(eq(setItems.set_id, job.set_id), lacking(job.task)));
  await db.batch([
    db.delete(jobFailures).where(eq(jobFailures.job_id, job.id)),
    db
      .update(jobs)
      .set({ status: "running", error: null, failed: 0, total: sql`done + ${left?.rows ?? 0}` })
      .where(eq(jobs.id, job.id)),
  ]);
}

export async function closeJob(
  db: Database,
  id: string,
  status: JobRecord["status"],
  error?: ProblemData,
): Promise<void> {
  // A row finished just before a crash, or by a trainer's first use, is done though this job never counted it.
  const counts = status === "done" ? { done: sql`total - failed` } : {};
  await db
    .update(jobs)
    .set({ status, error, ...counts })
    .where(and(eq(jobs.id, id), eq(jobs.status, "running")));
}

export function findPending(db: Database, job: JobRecord, after: number, limit: number): Promise<PlacedItem[]> {
  const failure = db
    .select()
    .from(jobFailures)
    .where(and(eq(jobFailures.job_id, job.id), eq(jobFailures.position, setItems.position)));
  const where = and(
    eq(setItems.set_id, job.set_id),
    gt(setItems.position, after),
    lacking(job.task),
    notExists(failure),
  );
  return findItems(db, { where, limit });
}

export interface RowOutcome {
  position: number;
  /** Set when the job generated it. */
  rubricId?: string;
  failure?: ProblemData;
}

export async function recordOutcomes(db: Database, job: JobRecord, outcomes: RowOutcome[]): Promise<void> {
  const failures = outcomes.flatMap(({ position, failure }) =>
    failure ? { job_id: job.id, position, ...failure } : [],
  );
  await atomically(db, [
    ...outcomes
      .filter(({ rubricId }) => rubricId)
      .map(({ position, rubricId }) =>
        db
          .update(setItems)
          .set({ rubric_id: rubricId, rubric_version: versionOf(job.set_id) })
          .where(and(inRange(job.set_id, position, 1), isNull(setItems.rubric_id))),
      ),
    ...failures.map((failure) => db.insert(jobFailures).values(failure).onConflictDoNothing()),
    db
      .update(jobs)
      .set({ done: sql`done + ${outcomes.length - failures.length}`, failed: sql`failed + ${failures.length}` })
      .where(eq(jobs.id, job.id)),
  ]);
}

export function listFailures(db: Database, id: string, limit: number): Promise<JobDetail["failures"]> {
  const { position, code, detail } = jobFailures;
  return db
    .select({ position, code, detail })
    .from(jobFailures)
    .where(eq(jobFailures.job_id, id))
    .orderBy(position)
    .limit(limit);
}
