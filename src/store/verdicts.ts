import { sql } from "drizzle-orm";
import type { Findings, VerdictRow } from "../core/scoring/verdict.ts";
import { type Database, isAmong, type Statement } from "./database.ts";
import { verdicts } from "./tables.ts";

const columns = { key: verdicts.key, findings: verdicts.findings };

export async function findVerdicts(db: Database, keys: string[]): Promise<(Findings | undefined)[]> {
  const rows = await db.select(columns).from(verdicts).where(isAmong(verdicts.key, keys));
  const byKey = new Map(rows.map(({ key, findings }) => [key, findings]));
  return keys.map((key) => byKey.get(key));
}

/** Returns the row that is under each key afterwards: the first stored wins. The rows go as one parameter, to save CPU. */
export function verdictUpsert(db: Database, rows: VerdictRow[]): Statement {
  return (
    db
      .insert(verdicts)
      .select(
        sql`select value ->> 'key', value -> 'findings', ${Date.now()} from json_each(${JSON.stringify(rows)}) where true`,
      )
      // An update that changes nothing makes RETURNING give the earlier row.
      .onConflictDoUpdate({ target: verdicts.key, set: { created_at: sql`created_at` } })
      .returning(columns)
  );
}
