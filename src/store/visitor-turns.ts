import { lt, sql } from "drizzle-orm";
import type { Database } from "./database.ts";
import { visitorTurns } from "./tables.ts";

/** Adds one to a visitor's turns in this hour, and gives the total. Those of earlier hours go in the same trip. */
export async function countTurn(db: Database, hour: string, visitor: string): Promise<number> {
  const [, [counted]] = await db.batch([
    db.delete(visitorTurns).where(lt(visitorTurns.hour, hour)),
    db
      .insert(visitorTurns)
      .values({ hour, visitor, turns: 1 })
      .onConflictDoUpdate({ target: [visitorTurns.hour, visitorTurns.visitor], set: { turns: sql`turns + 1` } })
      .returning(),
  ]);
  return counted?.turns ?? Number.POSITIVE_INFINITY;
}
