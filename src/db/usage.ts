import { eq, sql } from "drizzle-orm";
import { totalUsage, type Usage, usageFields } from "../judge/spend.ts";
import { type Database, insertable, type Statement } from "./database.ts";
import { usage } from "./tables.ts";

export type UsageRow = Usage & { run: string; key_id: string };

const added = Object.fromEntries(usageFields.map((field) => [field, sql.raw(`${field} + excluded.${field}`)]));

export function usageUpserts(db: Database, rows: UsageRow[]): Statement[] {
  const byPayer = new Map<string, UsageRow>();
  for (const row of rows) {
    const payer = `${row.key_id} ${row.run}`;
    const earlier = byPayer.get(payer);
    byPayer.set(payer, earlier ? { ...row, ...totalUsage([earlier, row]) } : row);
  }
  return insertable([...byPayer.values()], usageFields.length + 2).map((chunk) =>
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
