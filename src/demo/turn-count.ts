import { and, gt, lt, sql } from "drizzle-orm";
import type { Database } from "../db/database.ts";
import { runs } from "../db/tables.ts";

/**
 * Adds one to a visitor's turns in this hour, and gives the total. Counts stand among the service's own budgets, whose
 * names have a colon. Those of earlier hours go in the same trip.
 */
export async function countTurn(db: Database, hour: string, visitor: string): Promise<number> {
  const [, [counted]] = await db.batch([
    db.delete(runs).where(and(gt(runs.name, "visitor:"), lt(runs.name, `visitor:${hour}`))),
    db
      .insert(runs)
      .values({ name: `visitor:${hour} ${visitor}`, scorers: [], budget: { calls: 1 } })
      .onConflictDoUpdate({ target: runs.name, set: { budget: sql`json_object('calls', (budget ->> 'calls') + 1)` } })
      .returning({ budget: runs.budget }),
  ]);
  return counted?.budget?.calls ?? Number.POSITIVE_INFINITY;
}
