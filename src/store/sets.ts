import { and, count, desc, eq, gte, inArray, lt, or, type SQL, sql } from "drizzle-orm";
import type { SQLiteColumn } from "drizzle-orm/sqlite-core";
import { newId } from "../core/hash.ts";
import { Problem } from "../core/problem.ts";
import type { SetItem } from "../core/rubric/read-row.ts";
import { atomically, type Database, insertable } from "./database.ts";
import { rubricColumns, rubricInserts } from "./rubrics.ts";
import { compilations, rubrics, setItems, sets } from "./tables.ts";

export type SetRecord = typeof sets.$inferSelect;

export type PlacedItem = SetItem & { position: number };

export async function createSet(db: Database, name: string): Promise<SetRecord> {
  const values = { id: newId("st"), name, status: "importing", items: 0, version: 0 } as const;
  const [made] = await db.insert(sets).values(values).onConflictDoNothing().returning();
  if (!made)
    throw new Problem("conflict", `A set named "${name}" exists. Choose another name, or delete that set.`, ["name"]);
  return made;
}

export async function requireSet(db: Database, idOrName: string, status?: SetRecord["status"]): Promise<SetRecord> {
  const set = await db
    .select()
    .from(sets)
    .where(or(eq(sets.id, idOrName), eq(sets.name, idOrName)))
    .get();
  if (!set) throw new Problem("not_found", "No set has that id or name. `rubricate sets list` shows them.");
  if (status && set.status !== status) {
    const why =
      status === "ready"
        ? "has not finished importing. If its import was cut off, delete it and import again"
        : "is finished, and takes no more rows";
    throw new Problem("conflict", `The set "${set.name}" ${why}.`);
  }
  return set;
}

export function listSets(db: Database): Promise<SetRecord[]> {
  return db.select().from(sets).orderBy(desc(sets.created_at));
}

/** Its rows, shares and jobs go with it. Its rubrics stay, since runs may use them. */
export async function deleteSet(db: Database, id: string): Promise<void> {
  await db.delete(sets).where(eq(sets.id, id));
}

/** Sending the same rows again changes nothing, so a client may retry. */
export async function storeItems(db: Database, set_id: string, start: number, items: SetItem[]): Promise<void> {
  const rows = items.map(({ prompt, rubric, compilation, sourceId, reference, tags }, index) => ({
    set_id,
    position: start + index,
    source_id: sourceId,
    prompt: rubric ? undefined : prompt,
    reference,
    tags,
    rubric_id: rubric?.id,
    compilation_id: compilation?.id,
  }));
  const records = items.flatMap(({ rubric, origin, compilation }) =>
    rubric ? { rubric, origin, compilation, provisional: false } : [],
  );
  await atomically(db, [
    ...rubricInserts(db, records),
    db.delete(setItems).where(inRange(set_id, start, items.length)),
    ...insertable(rows, 8).map((chunk) => db.insert(setItems).values(chunk)),
  ]);
}

export async function finishSet(db: Database, set: SetRecord, items: number): Promise<SetRecord> {
  const [stored] = await db
    .select({ rows: count(), end: sql<number>`max(position) + 1` })
    .from(setItems)
    .where(eq(setItems.set_id, set.id));
  if (stored?.rows !== items || stored.end !== items) {
    throw new Problem(
      "conflict",
      `The set has ${stored?.rows} rows, not rows 0 to ${items - 1}. Send the missing ones.`,
      ["items"],
    );
  }
  await db.update(sets).set({ status: "ready", items }).where(eq(sets.id, set.id));
  return { ...set, status: "ready", items };
}

export function inRange(setId: string, start: number, length: number): SQL | undefined {
  return and(eq(setItems.set_id, setId), gte(setItems.position, start), lt(setItems.position, start + length));
}

/** A row's own compilation, or else the one that its rubric got elsewhere, as on first use in training. */
const currentCompilation = sql`coalesce(${setItems.compilation_id}, ${rubrics.compilation_id})`;

export async function countProgress(db: Database, setId: string): Promise<{ with_rubric: number; compiled: number }> {
  const [counts] = await db
    .select({ with_rubric: count(setItems.rubric_id), compiled: count(currentCompilation) })
    .from(setItems)
    .leftJoin(rubrics, eq(rubrics.id, setItems.rubric_id))
    .where(eq(setItems.set_id, setId));
  return counts ?? { with_rubric: 0, compiled: 0 };
}

export interface Selection {
  where: SQL | undefined;
  limit: number;
  /** Shows the rows as they stood at this version of the set. */
  version?: number;
}

function rubricAsOf(version?: number): SQL {
  return version === undefined
    ? sql`${setItems.rubric_id}`
    : asOf(version, setItems.rubric_id, setItems.rubric_version);
}

function compilationAsOf(version?: number): SQL {
  return version === undefined
    ? currentCompilation
    : asOf(version, setItems.compilation_id, setItems.compilation_version);
}

function asOf(version: number, id: SQLiteColumn, filledAt: SQLiteColumn): SQL {
  return sql`iif(coalesce(${filledAt}, 0) <= ${version}, ${id}, null)`;
}

export async function findItems(db: Database, { where, limit, version }: Selection): Promise<PlacedItem[]> {
  const rows = await db
    .select({ item: setItems, ...rubricColumns })
    .from(setItems)
    .leftJoin(rubrics, eq(rubrics.id, rubricAsOf(version)))
    .leftJoin(compilations, eq(compilations.id, compilationAsOf(version)))
    .where(where)
    .orderBy(setItems.position)
    .limit(limit);
  return rows.map(({ item, rubric, origin, compilation }) => ({
    position: item.position,
    prompt: rubric?.prompt ?? item.prompt ?? [],
    rubric: rubric ?? undefined,
    origin: origin ?? undefined,
    compilation: compilation ?? undefined,
    sourceId: item.source_id ?? undefined,
    reference: item.reference ?? undefined,
    tags: item.tags,
  }));
}

export function atPositions(setId: string, positions: number[]): SQL | undefined {
  return and(eq(setItems.set_id, setId), inArray(setItems.position, positions));
}

export interface Search {
  /** A row must hold them all. Case is ignored in ASCII only. */
  words: string[];
  inCriteria: boolean;
}

/** The positions of the rows that match. It never reads references, which a share may be keeping back. */
export async function searchItems(db: Database, setId: string, search: Search, version?: number): Promise<number[]> {
  const prompt = sql`coalesce(${rubrics.prompt}, ${setItems.prompt})`;
  const matches = search.words.map((word) =>
    or(holds(prompt, "content", word), search.inCriteria ? holds(sql`${rubrics.criteria}`, "text", word) : undefined),
  );
  // One row of JSON leaves D1 much faster than thousands of rows.
  const found = await db
    .select({ positions: sql<string>`json_group_array(${setItems.position} order by ${setItems.position})` })
    .from(setItems)
    .leftJoin(rubrics, eq(rubrics.id, rubricAsOf(version)))
    .where(and(eq(setItems.set_id, setId), ...matches))
    .get();
  return JSON.parse(found?.positions ?? "[]");
}

/** Scanning the stored JSON is quick but also finds field names, such as "role", so a hit is then checked in its field. */
function holds(list: SQL, field: string, word: string): SQL {
  // D1 refuses a LIKE pattern of over 50 bytes.
  const opening = JSON.stringify([...word].slice(0, 6).join("")).slice(1, -1);
  const pattern = `%${opening.replace(/[\\%_]/g, "\\$&")}%`;
  return sql`(${list} like ${pattern} escape '\\'
    and exists (select 1 from json_each(${list}) where instr(lower(value ->> ${field}), lower(${word}))))`;
}

export function versionOf(setId: string): SQL {
  return sql`(select ${sets.version} from ${sets} where ${sets.id} = ${setId})`;
}
