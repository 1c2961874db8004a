import { eq, sql } from "drizzle-orm";
import type { UsageRow } from "../core/usage.ts";
import { usageFields } from "../core/usage.ts";
import { type Database, insertable, type Statement } from "./database.ts";
import { usage } from "./tables.ts";

const added = Object.fromEntries(usageFields.map((field) => [field, sql.raw(`${field} + excluded.${field}`)]));

export function usageUpserts(db: Database, rows: UsageRow[]): Statement[] {
  return insertable(rows, usageFields.length + 2).map((chunk) =>
    db
      .insert(usage)
      .values(chunk)
      .onConflictDoUpdate({ target: [usage.run, usage.key_id], set: added }),
  );
}

export function listUsage(db: Database, run?: string): Promise<UsageRow[]> {
  return db
    .select()
    .from(usage)
    .where(run === undefined ? undefined : eq(usage.run, run));
}
