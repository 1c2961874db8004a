import { getTableColumns, getTableName, type SQL, sql } from "drizzle-orm";
import type { SQLiteTable } from "drizzle-orm/sqlite-core";
import { z } from "zod";
import * as tables from "./tables.ts";

/** Every table, each after those that it refers to. */
const inOrder: SQLiteTable[] = [
  tables.keys,
  tables.rubrics,
  tables.compilations,
  tables.generations,
  tables.verdicts,
  tables.sets,
  tables.setItems,
  tables.shares,
  tables.jobs,
  tables.jobFailures,
  tables.audits,
  tables.auditRows,
  tables.auditAnswers,
  tables.editDrafts,
  tables.runs,
  tables.usage,
  tables.runSteps,
  tables.runRubrics,
  tables.runGroups,
  tables.visitorTurns,
];

export const columnsByTable: Record<string, string[]> = Object.fromEntries(
  inOrder.map((table) => [getTableName(table), Object.keys(getTableColumns(table))]),
);
const tableNames = Object.keys(columnsByTable);
export const tableNameSchema = z.enum(tableNames);

/** One row, with a column for each table. A statement for each would cost a query for each. */
export function acrossTables(measure: SQL): SQL {
  const parts = tableNames.map(
    (name) => sql`(select ${measure} from ${sql.identifier(name)}) as ${sql.identifier(name)}`,
  );
  return sql`select ${sql.join(parts, sql`, `)}`;
}
