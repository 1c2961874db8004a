import { sql } from "drizzle-orm";
import type { Findings } from "../judge/verdict-reply.ts";
import { atomically, type Database, insertable, isAmong } from "./database.ts";
import { verdicts } from "./tables.ts";

export interface VerdictRow {
  key: string;
  findings: Findings;
}

const columns = { key: verdicts.key, findings: verdicts.findings };

export async function findVerdicts(db: Database, keys: string[]): Promise<(Findings | undefined)[]> {
  return inOrder(keys, await db.select(columns).from(verdicts).where(isAmong(verdicts.key, keys)));
}

/** Gives back what is stored under each key afterwards: the first row stored wins. */
export async function storeVerdicts(db: Database, rows: VerdictRow[]): Promise<Findings[]> {
  const inserts = insertable(rows, 3).map((chunk) =>
    db
      .insert(verdicts)
      .values(chunk)
      // An update that changes nothing makes RETURNING give the earlier row.
      .onConflictDoUpdate({ target: verdicts.key, set: { created_at: sql`created_at` } })
      .returning(columns),
  );
  const stored = (await atomically(db, inserts)).flat() as VerdictRow[];
  const keys = rows.map(({ key }) => key);
  return inOrder(keys, stored) as Findings[];
}

function inOrder(keys: string[], rows: VerdictRow[]): (Findings | undefined)[] {
  const byKey = new Map(rows.map(({ key, findings }) => [key, findings]));
  return keys.map((key) => byKey.get(key));
}
