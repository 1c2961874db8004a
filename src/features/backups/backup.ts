import { and, eq, isNotNull, notInArray, sql } from "drizzle-orm";
import type { SQLiteColumn } from "drizzle-orm/sqlite-core";
import { z } from "zod";
import { Problem } from "../../core/problem.ts";
import { acrossTables, columnsByTable, tableNameSchema } from "../../store/all-tables.ts";
import { type Database, insertable, openDatabase } from "../../store/database.ts";
import {
  auditAnswers,
  auditRows,
  audits,
  compilations,
  jobs,
  rubrics,
  runs,
  setItems,
  sets,
} from "../../store/tables.ts";
import type { Env } from "../env.ts";

const pageRows = 2000;
/** With one more row, and JSON's escapes, a page still fits the body that restores it. */
const pageBytes = 2_000_000;

export const pageSchema = z.strictObject({
  table: tableNameSchema,
  columns: z.array(z.string()).min(1).max(100),
  rows: z.array(z.array(z.union([z.string(), z.number(), z.null()]))).max(pageRows),
});
export type Page = z.infer<typeof pageSchema>;

/** The last row of each table at one instant. A backup that stops at these holds no row without the rows it refers to. */
export function lastRows(db: Database): Promise<Record<string, number>> {
  return db.get(acrossTables(sql`coalesce(max(rowid), 0)`));
}

export async function readPage(
  db: Database,
  table: string,
  after: number,
  last: number,
): Promise<Page & { next: number | null }> {
  const columns = columnsByTable[table] ?? [];
  const names = columns.map((column) => sql.identifier(column));
  const size = sql.join(
    names.map((name) => sql`coalesce(octet_length(${name}), 0)`),
    sql` + `,
  );
  const range = (end: number) =>
    sql`from ${sql.identifier(table)} where rowid > ${after} and rowid <= ${end} order by rowid`;
  const sizes = await db.values<[number, number]>(sql`select rowid, ${size} ${range(last)} limit ${pageRows}`);
  let [end, bytes] = [last, 0];
  for (const [rowid, own] of sizes) {
    if (bytes >= pageBytes) break;
    end = rowid;
    bytes += own;
  }
  const rows = await db.values<Page["rows"][number]>(sql`select ${sql.join(names, sql`, `)} ${range(end)}`);
  return { table, columns, rows, next: end < last ? end : null };
}

/** A row that is there already is left as it is, so a restore can be taken up again. */
export async function writePage(env: Env, { table, columns, rows }: Page): Promise<void> {
  const unknown = columns.find((column) => !columnsByTable[table]?.includes(column));
  if (unknown !== undefined)
    throw new Problem(
      "invalid_request",
      `The table ${table} has no such column. If a later version made this backup, upgrade first.`,
      ["columns"],
    );
  const uneven = rows.findIndex(({ length }) => length !== columns.length);
  if (uneven >= 0) throw new Problem("invalid_request", "A row needs one value for each column.", ["rows", uneven]);
  // A deployment's smoke test leaves usage of its own, which must not displace the backup's.
  const clash = table === "usage" ? "replace" : "ignore";
  const placeholders = `(${columns.map(() => "?").join()})`;
  const statements = insertable(rows, columns.length).map((chunk) =>
    env.DB.prepare(
      `insert or ${clash} into "${table}" ("${columns.join('","')}") values ${chunk.map(() => placeholders).join()}`,
    ).bind(...chunk.flat()),
  );
  if (statements.length === 0) return;
  await env.DB.batch(statements).catch((error) => {
    if (!/FOREIGN KEY/.test(error.message)) throw error;
    const advice = "Something was deleted while the backup was made. Use another.";
    throw new Problem("invalid_request", `A row of ${table} refers to one that the backup lacks. ${advice}`, ["rows"]);
  });
}

/** Mends what a backup of a busy service caught halfway, and rebuilds what lives outside D1. */
export async function finishRestore(env: Env): Promise<void> {
  const db = openDatabase(env);
  const dangles = (column: SQLiteColumn, table: typeof rubrics | typeof compilations) =>
    and(isNotNull(column), notInArray(column, db.select({ id: table.id }).from(table)));
  const stopped = {
    status: "stopped",
    error: { code: "conflict", detail: "It was running when the backup was made." },
  } as const;
  await db.batch([
    db.update(rubrics).set({ compilation_id: null }).where(dangles(rubrics.compilation_id, compilations)),
    db.update(setItems).set({ compilation_id: null }).where(dangles(setItems.compilation_id, compilations)),
    db.update(setItems).set({ rubric_id: null }).where(dangles(setItems.rubric_id, rubrics)),
    db
      .update(sets)
      .set({ status: "importing" })
      .where(sql`items != (select count(*) from ${setItems} where set_id = ${sets}.id)`),
    db
      .update(auditRows)
      .set({ found: null })
      .where(
        sql`found is not null and not exists (select 1 from ${auditAnswers} a where a.audit_id = ${auditRows}.audit_id and a.position = ${auditRows}.position)`,
      ),
    db
      .update(audits)
      .set(stopped)
      .where(
        sql`status = 'done' and id in (select audit_id from ${auditRows} where found is null and failure is null)`,
      ),
    db.update(jobs).set(stopped).where(eq(jobs.status, "running")),
    db.update(audits).set(stopped).where(eq(audits.status, "running")),
  ]);
  for (const { name } of await db.select({ name: runs.name }).from(runs)) await env.RUN.getByName(name).reload(name);
}
