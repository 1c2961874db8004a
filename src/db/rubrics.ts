import { eq, gt, sql } from "drizzle-orm";
import { Problem } from "../problem.ts";
import { type Compilation, isDescribed, type Origin, type Rubric } from "../rubric/rubric.ts";
import { atomically, type Database, insertable, isAmong, type Statement } from "./database.ts";
import { compilations, generations, rubrics } from "./tables.ts";

export interface RubricRecord {
  rubric: Rubric;
  origin?: Origin;
  compilation?: Compilation;
  /** Keeps the compilation from becoming the rubric's default. */
  provisional?: boolean;
}

/** A default serves every method, so it needs its descriptions. */
function mayBeDefault({ compilation, provisional }: RubricRecord): boolean {
  return !provisional && isDescribed(compilation);
}

/** Rubrics and compilations are immutable, so storing one again changes nothing. */
export function rubricInserts(db: Database, records: RubricRecord[]): Statement[] {
  const distinct = [...Map.groupBy(records, ({ rubric, compilation }) => (compilation ?? rubric).id).values()].map(
    (equals) => equals.find(mayBeDefault) ?? (equals[0] as RubricRecord),
  );
  const rubricRows = distinct.map((record) => ({
    ...record.rubric,
    origin: record.origin ?? {},
    compilation_id: mayBeDefault(record) ? record.compilation?.id : undefined,
  }));
  const compilationRows = distinct.flatMap(({ rubric, compilation }) =>
    compilation ? { ...compilation, rubric_id: rubric.id } : [],
  );
  const takeFirstCompilation = {
    target: rubrics.id,
    set: { compilation_id: sql`excluded.compilation_id` },
    setWhere: sql`${rubrics.compilation_id} is null and excluded.compilation_id is not null`,
  };
  return [
    ...insertable(rubricRows, 7).map((chunk) =>
      db.insert(rubrics).values(chunk).onConflictDoUpdate(takeFirstCompilation),
    ),
    ...insertable(compilationRows, 5).map((chunk) => db.insert(compilations).values(chunk).onConflictDoNothing()),
  ];
}

export async function storeRubrics(db: Database, records: RubricRecord[]): Promise<void> {
  await atomically(db, rubricInserts(db, records));
}

export const rubricColumns = {
  rubric: { id: rubrics.id, prompt: rubrics.prompt, criteria: rubrics.criteria, weighting: rubrics.weighting },
  origin: rubrics.origin,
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

export async function storeGenerated(db: Database, key: string, record: RubricRecord): Promise<void> {
  const link = db.insert(generations).values({ key, rubric_id: record.rubric.id }).onConflictDoNothing();
  await atomically(db, [...rubricInserts(db, [record]), link]);
}
