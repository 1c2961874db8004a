import { and, count, desc, eq, gte, type SQL, sql } from "drizzle-orm";
import { type Constants, together } from "../core/runs/constants.ts";
import { merged, type Totals } from "../core/runs/totals.ts";
import type { MethodName } from "../core/scoring/methods.ts";
import { atomically, type Database, insertable, isAmong } from "./database.ts";
import { runGroups, runRubrics, runSteps } from "./tables.ts";

/** One thing to add to a run's record. */
export interface Entry {
  step: number;
  totals: Totals;
  rubric?: { id: string; constants: Constants };
  group?: { id: string; piece: number; rubric?: string; method: MethodName; responses: string };
}

type StepRow = { step: number; totals: Totals };

const stepColumns = { step: runSteps.step, totals: runSteps.totals };
const excluded = (...columns: string[]) =>
  Object.fromEntries(columns.map((name) => [name, sql.raw(`excluded.${name}`)]));

/** What a run's rows are to hold. Writing them twice changes nothing. */
export interface Sums {
  steps: (typeof runSteps.$inferInsert)[];
  rubrics: (typeof runRubrics.$inferInsert)[];
}

/** Adds entries to what is stored, which holds still because only the run's own object writes its rows. */
export async function sumsWith(db: Database, run: string, entries: Entry[]): Promise<Sums> {
  const seen = entries.flatMap(({ rubric }) => rubric ?? []);
  const ids = seen.map(({ id }) => id);
  const [storedSteps, storedRubrics] = await db.batch([
    db
      .select(stepColumns)
      .from(runSteps)
      .where(and(eq(runSteps.run, run), isAmong(runSteps.step, [...new Set(entries.map(({ step }) => step))]))),
    db
      .select()
      .from(runRubrics)
      .where(and(eq(runRubrics.run, run), isAmong(runRubrics.rubric, ids))),
  ]);
  const steps = [...Map.groupBy([...storedSteps, ...entries], ({ step }) => step)].map(([step, parts]) => ({
    run,
    step,
    totals: merged(parts.map(({ totals }) => totals)),
  }));
  const known = storedRubrics.map(({ rubric, ...constants }) => ({ id: rubric, constants }));
  const rubrics = [...Map.groupBy([...known, ...seen], ({ id }) => id)].map(([rubric, parts]) => ({
    ...parts.map(({ constants }): Constants => constants).reduce(together),
    run,
    rubric,
  }));
  return { steps, rubrics };
}

export async function recordEntries(
  db: Database,
  run: string,
  entries: Entry[],
  { steps, rubrics }: Sums,
): Promise<void> {
  const groups = entries.flatMap(({ step, group }) =>
    group ? { ...group, run, step, responses: sql`${group.responses}` } : [],
  );
  await atomically(db, [
    ...insertable(steps, 3).map((chunk) =>
      db
        .insert(runSteps)
        .values(chunk)
        .onConflictDoUpdate({ target: [runSteps.run, runSteps.step], set: excluded("totals") }),
    ),
    ...insertable(rubrics, 5).map((chunk) =>
      db
        .insert(runRubrics)
        .values(chunk)
        .onConflictDoUpdate({
          target: [runRubrics.run, runRubrics.rubric],
          set: excluded("responses", "items", "constant"),
        }),
    ),
    ...insertable(groups, 7).map((chunk) => db.insert(runGroups).values(chunk).onConflictDoNothing()),
  ]);
}

export function listSteps(db: Database, run: string, start: number, limit: number): Promise<StepRow[]> {
  return db
    .select(stepColumns)
    .from(runSteps)
    .where(and(eq(runSteps.run, run), gte(runSteps.step, start)))
    .orderBy(runSteps.step)
    .limit(limit);
}

/** Counts over the rubrics that at least `least` responses met, and the most seen of those that have a constant. */
export async function findConstants(
  db: Database,
  run: string,
  least: number,
  limit: number,
): Promise<{ items: number; constant: number; never: number; rubrics: (typeof runRubrics.$inferSelect)[] }> {
  const enough = and(eq(runRubrics.run, run), gte(runRubrics.responses, least));
  const total = (value: SQL) => sql<number>`coalesce(sum(${value}), 0)`;
  const [[counts], rubrics] = await Promise.all([
    db
      .select({
        items: total(sql`items`),
        constant: total(sql`json_array_length(constant)`),
        never: total(sql`(select ${count()} from json_each(constant) where value ->> 2 = 0)`),
      })
      .from(runRubrics)
      .where(enough),
    db
      .select()
      .from(runRubrics)
      .where(and(enough, sql`constant != '[]'`))
      .orderBy(desc(runRubrics.responses))
      .limit(limit),
  ]);
  return { items: 0, constant: 0, never: 0, ...counts, rubrics };
}

/** The pieces of one step's kept groups: those of the latest step, if none is named. */
export function listKeptPieces(db: Database, run: string, step?: number): Promise<(typeof runGroups.$inferSelect)[]> {
  const latest = sql`(select max(step) from ${runGroups} where run = ${run})`;
  return db
    .select()
    .from(runGroups)
    .where(and(eq(runGroups.run, run), eq(runGroups.step, step ?? latest)))
    .orderBy(runGroups.id, runGroups.piece)
    .limit(256);
}

export async function countResponses(db: Database, run: string): Promise<number> {
  const responses = sql<number | null>`sum(totals ->> 'responses')`;
  return (await db.select({ responses }).from(runSteps).where(eq(runSteps.run, run)).get())?.responses ?? 0;
}
