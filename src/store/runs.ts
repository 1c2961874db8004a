import { desc, eq, notLike } from "drizzle-orm";
import type { RunRecord } from "../core/runs/run.ts";
import { atomically, type Database } from "./database.ts";
import { runs } from "./tables.ts";

export function findRun(db: Database, name: string): Promise<RunRecord | undefined> {
  return db.select().from(runs).where(eq(runs.name, name)).get();
}

/** Leaves out the entries that hold the service's own budgets, such as a job's. Only their names have a colon. */
export function listRuns(db: Database): Promise<RunRecord[]> {
  return db.select().from(runs).where(notLike(runs.name, "%:%")).orderBy(desc(runs.created_at));
}

export async function storeRun(db: Database, run: RunRecord): Promise<void> {
  await atomically(db, [db.insert(runs).values(run).onConflictDoUpdate({ target: runs.name, set: run })]);
}
