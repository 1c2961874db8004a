import { eq, inArray, lt, sql } from "drizzle-orm";
import type { Database } from "./database.ts";
import { runGroups, runRubrics, runSteps, runs, usage, verdicts } from "./tables.ts";

/** D1 stops a query after 30 s, and serves nobody else meanwhile. */
const rowsAtOnce = 20_000;

/** Deletes some of the verdicts that were stored before a time, oldest first. Gives how many. */
export async function pruneVerdicts(db: Database, before: number): Promise<number> {
  const oldest = db.select({ id: sql`rowid` }).from(verdicts).where(lt(verdicts.created_at, before)).limit(rowsAtOnce);
  return (await db.delete(verdicts).where(inArray(sql`rowid`, oldest))).meta.changes;
}

export async function countVerdicts(db: Database, before: number): Promise<number> {
  return db.$count(verdicts, lt(verdicts.created_at, before));
}

/** Its verdicts stay: they belong to no one run. */
export async function deleteRunRows(db: Database, name: string): Promise<void> {
  await db.batch([
    db.delete(runs).where(eq(runs.name, name)),
    ...[usage, runSteps, runRubrics, runGroups].map((table) => db.delete(table).where(eq(table.run, name))),
  ]);
}
