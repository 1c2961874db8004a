import { eq, gt, type SQL, sql } from "drizzle-orm";
import type { SQLiteColumn } from "drizzle-orm/sqlite-core";
import { Problem } from "../core/problem.ts";
import type { RubricRecord } from "../core/rubric/record.ts";
import { mayBeDefault } from "../core/rubric/record.ts";
import type { Compilation, Origin } from "../core/rubric/rubric.ts";
import { atomically, type Database, insertable, isAmong, type Statement } from "./database.ts";
import { compilations, generations, rubrics } from "./tables.ts";

/** Stands for the origin of a copy that no writer has stored yet. Readers never see it. */
const inPassing = { in_passing: true } as Origin;
const isInPassing = (origin: SQL) => sql`(${origin} ->> 'in_passing' is not null)`;
const takesCopy = sql`(${isInPassing(sql`${rubrics.origin}`)} and not ${isInPassing(sql`excluded.origin`)})`;
const takesDefault = sql`(${rubrics.compilation_id} is null and excluded.compilation_id is not null)`;
const learnsOrigin = (stored: SQLiteColumn) => sql`(${stored} = '{}' and excluded.origin ->> 'generator' is not null)`;

const mergeRubric = {
  target: rubrics.id,
  set: {
    prompt: sql`iif(${takesCopy}, excluded.prompt, ${rubrics.prompt})`,
    origin: sql`iif(${takesCopy} or ${learnsOrigin(rubrics.origin)}, excluded.origin, ${rubrics.origin})`,
    compilation_id: sql`coalesce(${rubrics.compilation_id}, excluded.compilation_id)`,
  },
  setWhere: sql`${takesCopy} or ${takesDefault} or ${learnsOrigin(rubrics.origin)}`,
};

const mergeCompilation = {
  target: compilations.id,
  set: { origin: sql`excluded.origin` },
  setWhere: learnsOrigin(compilations.origin),
};

/** What an id hashes never changes. The rest, a prompt's spelling and the origins, is the first writer's to give. */
export function rubricInserts(db: Database, records: RubricRecord[]): Statement[] {
  const copyOf = ({ rubric, origin, compilation, provisional }: RubricRecord) =>
    [(compilation ?? rubric).id, provisional, origin?.generator, compilation?.origin.generator].join();
  const distinct = [...Map.groupBy(records, copyOf).values()].map(([first]) => first as RubricRecord);
  const rubricRows = distinct.map((record) => ({
    ...record.rubric,
    origin: record.provisional === false ? (record.origin ?? {}) : inPassing,
    compilation_id: mayBeDefault(record) ? record.compilation?.id : undefined,
  }));
  const compilationRows = distinct.flatMap(({ rubric, compilation }) =>
    compilation ? { ...compilation, rubric_id: rubric.id } : [],
  );
  return [
    ...insertable(rubricRows, 7).map((chunk) => db.insert(rubrics).values(chunk).onConflictDoUpdate(mergeRubric)),
    ...insertable(compilationRows, 5).map((chunk) =>
      db.insert(compilations).values(chunk).onConflictDoUpdate(mergeCompilation),
    ),
  ];
}

export async function storeRubrics(db: Database, records: RubricRecord[]): Promise<void> {
  await atomically(db, rubricInserts(db, records));
}

export const rubricColumns = {
  rubric: { id: rubrics.id, prompt: rubrics.prompt, criteria: rubrics.criteria, weighting: rubrics.weighting },
  origin: sql`json_remove(${rubrics.origin}, '$.in_passing')`.mapWith(rubrics.origin),
  compilation: { id: compilations.id, dimensions: compilations.dimensions, origin: compilations.origin },
};

function withFirstCompilation(db: Database) {
  return db.select(rubricColumns).from(rubrics).leftJoin(compilations, eq(compilations.id, rubrics.compilation_id));
}

function toRecord(row: Omit<RubricRecord, "compilation"> & { compilation: Compilation | null }): RubricRecord {
  return { ...row, compilation: row.compilation ?? undefined };
}

/** By a rubric's id, with its first compilation; or by a compilation's id, with that one. */
export async function findRubrics(db: Database, ids: string[]): Promise<Map<string, RubricRecord>> {
  const rb = ids.filter((id) => id.startsWith("rb_"));
  const cp = ids.filter((id) => id.startsWith("cp_"));
  const [byRubric, byCompilation] = await Promise.all([
    rb.length > 0 ? withFirstCompilation(db).where(isAmong(rubrics.id, rb)) : [],
    cp.length > 0
      ? db
          .select(rubricColumns)
          .from(compilations)
          .innerJoin(rubrics, eq(rubrics.id, compilations.rubric_id))
          .where(isAmong(compilations.id, cp))
      : [],
  ]);
  return new Map([
    ...byRubric.map((row) => [row.rubric.id, toRecord(row)] as const),
    ...byCompilation.map((row) => [row.compilation.id, toRecord(row)] as const),
  ]);
}

export async function findRubric(db: Database, id: string): Promise<RubricRecord | undefined> {
  return (await findRubrics(db, [id])).get(id);
}

export async function requireRubric(db: Database, id: string): Promise<RubricRecord> {
  const record = await findRubric(db, id);
  if (!record) throw new Problem("not_found", "No rubric has that id. `rubricate rubrics list` shows them.");
  return record;
}

/** In the order that they were stored. */
export async function listRubrics(db: Database, after: string | undefined, limit: number): Promise<RubricRecord[]> {
  const position = sql`${rubrics}.rowid`;
  const rows = await withFirstCompilation(db)
    .where(after ? gt(position, sql`(select rowid from ${rubrics} where id = ${after})`) : undefined)
    .orderBy(position)
    .limit(limit);
  return rows.map(toRecord);
}

export async function findGenerated(db: Database, key: string): Promise<RubricRecord | undefined> {
  const [row] = await withFirstCompilation(db)
    .innerJoin(generations, eq(generations.rubric_id, rubrics.id))
    .where(eq(generations.key, key));
  return row && toRecord(row);
}
