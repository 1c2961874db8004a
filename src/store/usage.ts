import { eq, sql } from "drizzle-orm";
import { totalUsage, type Usage, usageFields } from "../llm/spend.ts";
import { type Database, insertable, type Statement } from "./database.ts";
import { usage } from "./tables.ts";

export type UsageRow = Usage & { run: string; key_id: string };

const added = Object.fromEntries(usageFields.map((field) => [field, sql.raw(`${field} + excluded.${field}`)]));

/** Adds up the rows that have the same run and key. */
export function byPayer(rows: UsageRow[]): UsageRow[] {
  const groups = Map.groupBy(rows, ({ run, key_id }) => `${key_id} ${run}`);
  return [...groups.values()].map((own) => ({ ...(own[0] as UsageRow), ...totalUsage(own) }));
}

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
