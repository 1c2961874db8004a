import { type SQL, sql } from "drizzle-orm";
import type { BatchItem } from "drizzle-orm/batch";
import { type DrizzleD1Database, drizzle } from "drizzle-orm/d1";
import type { SQLiteColumn } from "drizzle-orm/sqlite-core";
import { chunk } from "simple-statistics";

export type Database = DrizzleD1Database;
export type Statement = BatchItem<"sqlite">;

export function openDatabase(env: { DB: D1Database }): Database {
  return drizzle(env.DB);
}

/**
 * D1 has no interactive transactions; a batch is atomic and counts as one query. Objects write text only this way: the
 * error of a lone query quotes its parameters, and the runtime logs an error that leaves an object.
 */
export async function atomically(db: Database, statements: Statement[]): Promise<unknown[]> {
  return statements.length > 0 ? db.batch(statements as [Statement, ...Statement[]]) : [];
}

/** Binds the list as one JSON value, since D1 allows only 100 parameters. */
export function isAmong(column: SQLiteColumn, values: (string | number)[]): SQL {
  return sql`${column} in (select value from json_each(${JSON.stringify(values)}))`;
}

/** Splits rows so that each insert stays within D1's 100 parameters. */
export function insertable<Row>(rows: Row[], columns: number): Row[][] {
  return chunk(rows, Math.floor(100 / columns));
}
