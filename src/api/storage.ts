import { z } from "zod";
import { finishRestore, lastRows, pageSchema, readPage, writePage } from "../features/backups/backup.ts";
import { statusOf, statusSchema } from "../features/backups/status.ts";
import { tableNameSchema } from "../store/all-tables.ts";
import { countVerdicts, pruneVerdicts } from "../store/prune.ts";
import { route } from "./route.ts";

const done = z.object({});

export const routes = {
  status: route({
    method: "get",
    path: "/v1/status",
    scope: "admin",
    summary: "Read the storage used, whether it takes writes, and each judge's queue",
    reply: statusSchema,
    handle: ({ env }) => statusOf(env),
  }),

  prune: route({
    method: "post",
    path: "/v1/prune",
    scope: "admin",
    summary: "Delete old verdicts, up to 20,000 at a time. Send it again until it deletes none",
    body: z.strictObject({
      before: z.int().min(0).describe("In milliseconds since 1970."),
      dry_run: z.boolean().default(false).describe("Counts them all, and deletes none."),
    }),
    reply: z.object({ verdicts: z.int() }),
    handle: async ({ db, body }) => ({
      verdicts: await (body.dry_run ? countVerdicts : pruneVerdicts)(db, body.before),
    }),
  }),

  startBackup: route({
    method: "get",
    path: "/v1/backup",
    scope: "admin",
    summary: "List the tables in the order to restore them, each with its last row",
    reply: z.object({ last: z.record(z.string(), z.int()) }),
    handle: async ({ db }) => ({ last: await lastRows(db) }),
  }),

  readBackup: route({
    method: "get",
    path: "/v1/backup/rows",
    scope: "admin",
    summary: "Read a page of a table",
    query: z.strictObject({ table: tableNameSchema, after: z.int().min(0).default(0), last: z.int().min(0) }),
    reply: pageSchema.extend({ next: z.int().nullable().describe("The `after` of the next page.") }),
    handle: ({ db, query }) => readPage(db, query.table, query.after, query.last),
  }),

  restoreRows: route({
    method: "put",
    path: "/v1/backup/rows",
    scope: "admin",
    summary: "Restore a page of a table. Rows that are there already stay as they are",
    body: pageSchema,
    reply: done,
    handle: ({ env, body }) => writePage(env, body).then(() => ({})),
  }),

  finishRestore: route({
    method: "post",
    path: "/v1/backup/restored",
    scope: "admin",
    summary: "Finish a restore, once all its pages are in",
    reply: done,
    handle: ({ env }) => finishRestore(env).then(() => ({})),
  }),
};
