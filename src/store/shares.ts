import { randomBytes } from "node:crypto";
import { and, desc, eq, isNull, sql } from "drizzle-orm";
import { newId } from "../core/hash.ts";
import type { Database } from "./database.ts";
import { type SetRecord, versionOf } from "./sets.ts";
import { rubrics, setItems, sets, shares } from "./tables.ts";

export type ShareRecord = typeof shares.$inferSelect;

/** Fixes the set as it stands: whatever a job fills later carries a higher version. */
export async function createShare(db: Database, set_id: string, with_references: boolean): Promise<ShareRecord> {
  const firstCompilation = sql`(select ${rubrics.compilation_id} from ${rubrics} where ${rubrics.id} = ${setItems.rubric_id})`;
  const version = versionOf(set_id);
  const [, [share]] = await db.batch([
    db
      .update(setItems)
      .set({ compilation_id: firstCompilation, compilation_version: version })
      .where(and(eq(setItems.set_id, set_id), isNull(setItems.compilation_id), sql`${firstCompilation} is not null`)),
    db
      .insert(shares)
      .values({ id: newId("sh"), token: randomBytes(20).toString("hex"), set_id, version, with_references })
      .returning(),
    db.update(sets).set({ version: sql`version + 1` }).where(eq(sets.id, set_id)),
  ]);
  return share as ShareRecord;
}

export function findLiveShare(
  db: Database,
  token: string,
): Promise<{ shares: ShareRecord; sets: SetRecord } | undefined> {
  return db
    .select()
    .from(shares)
    .innerJoin(sets, eq(sets.id, shares.set_id))
    .where(and(eq(shares.token, token), isNull(shares.revoked_at)))
    .get();
}

export function listShares(db: Database): Promise<ShareRecord[]> {
  return db.select().from(shares).orderBy(desc(shares.created_at));
}

export function revokeShare(db: Database, id: string): Promise<ShareRecord | undefined> {
  return db
    .update(shares)
    .set({ revoked_at: sql`coalesce(revoked_at, ${Date.now()})` })
    .where(eq(shares.id, id))
    .returning()
    .get();
}
