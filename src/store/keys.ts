import { hash, randomBytes } from "node:crypto";
import { and, eq, getTableColumns, isNull, sql } from "drizzle-orm";
import { newId } from "../core/hash.ts";
import type { Database } from "./database.ts";
import { keys, type Scope } from "./tables.ts";

export type KeyRecord = Omit<typeof keys.$inferSelect, "hash">;

const { hash: _, ...columns } = getTableColumns(keys);

/** Hex only: a key goes into URLs as a Basic password, and OpenRLHF splits its URL on commas. */
export function newSecret(): string {
  return `rk_${randomBytes(24).toString("hex")}`;
}

/** Keys are long and random, so a fast hash is enough. */
export function hashSecret(secret: string): string {
  return hash("sha256", secret);
}

export async function createKey(db: Database, name: string, scopes: Scope[]): Promise<KeyRecord & { key: string }> {
  const key = newSecret();
  const record = {
    id: newId("key"),
    name,
    scopes,
    created_at: Date.now(),
    revoked_at: null,
  };
  await db.insert(keys).values({ ...record, hash: hashSecret(key) });
  return { ...record, key };
}

export function findLiveKey(db: Database, hash: string): Promise<KeyRecord | undefined> {
  return db
    .select(columns)
    .from(keys)
    .where(and(eq(keys.hash, hash), isNull(keys.revoked_at)))
    .get();
}

export function listKeys(db: Database): Promise<KeyRecord[]> {
  return db.select(columns).from(keys).orderBy(keys.created_at);
}

export function revokeKey(db: Database, id: string): Promise<KeyRecord | undefined> {
  return db
    .update(keys)
    .set({ revoked_at: sql`coalesce(revoked_at, ${Date.now()})` })
    .where(eq(keys.id, id))
    .returning(columns)
    .get();
}
