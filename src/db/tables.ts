import { integer, primaryKey, real, sqliteTable, text } from "drizzle-orm/sqlite-core";
import { type JobTask, jobStatuses } from "../jobs/shapes.ts";
import type { Findings } from "../judge/verdict-reply.ts";
import type { ProblemData } from "../problem.ts";
import type { Message } from "../rubric/conversation.ts";
import type { Criterion, Dimension, Origin, Weighting } from "../rubric/rubric.ts";
import type { Budget, Scorer } from "../runs/shapes.ts";

const createdAt = () => integer().notNull().$defaultFn(Date.now);

export const rubrics = sqliteTable("rubrics", {
  id: text().primaryKey(),
  prompt: text({ mode: "json" }).$type<Message[]>().notNull(),
  criteria: text({ mode: "json" }).$type<Criterion[]>().notNull(),
  weighting: text().$type<Weighting>().notNull(),
  origin: text({ mode: "json" }).$type<Origin>().notNull(),
  /** Its default compilation: the first whole one stored for it. Once set, it never changes. */
  compilation_id: text(),
  created_at: createdAt(),
});

export const compilations = sqliteTable("compilations", {
  id: text().primaryKey(),
  rubric_id: text()
    .notNull()
    .references(() => rubrics.id),
  dimensions: text({ mode: "json" }).$type<Dimension[]>().notNull(),
  origin: text({ mode: "json" }).$type<Origin>().notNull(),
  created_at: createdAt(),
});

/** Which rubric a request to the generator gave, so that the same request is paid for once. */
export const generations = sqliteTable("generations", {
  key: text().primaryKey(),
  rubric_id: text()
    .notNull()
    .references(() => rubrics.id),
});

/** One row for each judge call, not each criterion: D1 bills by the row. */
export const verdicts = sqliteTable("verdicts", {
  key: text().primaryKey(),
  findings: text({ mode: "json" }).$type<Findings>().notNull(),
  created_at: createdAt(),
});

export const scopes = ["score", "read", "write", "admin"] as const;
export type Scope = (typeof scopes)[number];

export const keys = sqliteTable("keys", {
  id: text().primaryKey(),
  name: text().notNull(),
  hash: text().notNull().unique(),
  scopes: text({ mode: "json" }).$type<Scope[]>().notNull(),
  created_at: createdAt(),
  revoked_at: integer(),
});

export const runs = sqliteTable("runs", {
  name: text().primaryKey(),
  /** Every scorer that it has had, the current one last. */
  scorers: text({ mode: "json" }).$type<Scorer[]>().notNull(),
  budget: text({ mode: "json" }).$type<Budget>(),
  created_at: createdAt(),
});

export const usage = sqliteTable(
  "usage",
  {
    /** Empty outside any run. */
    run: text().notNull(),
    key_id: text().notNull(),
    judge_calls: integer().notNull(),
    generator_calls: integer().notNull(),
    reused_calls: integer().notNull(),
    input_tokens: integer().notNull(),
    cached_input_tokens: integer().notNull(),
    output_tokens: integer().notNull(),
    cost: real().notNull(),
  },
  (table) => [primaryKey({ columns: [table.run, table.key_id] })],
);

export const sets = sqliteTable("sets", {
  id: text().primaryKey(),
  name: text().notNull().unique(),
  status: text({ enum: ["importing", "ready"] }).notNull(),
  items: integer().notNull(),
  /** Rises with each share. */
  version: integer().notNull(),
  created_at: createdAt(),
});

const setId = () =>
  text()
    .notNull()
    .references(() => sets.id, { onDelete: "cascade" });

/** A job only fills what is empty, and notes the set's version then. So a share is a version number, not a copy. */
export const setItems = sqliteTable(
  "set_items",
  {
    set_id: setId(),
    position: integer().notNull(),
    source_id: text(),
    /** Only for a row that came with no rubric: a rubric has its own. */
    prompt: text({ mode: "json" }).$type<Message[]>(),
    reference: text(),
    tags: text({ mode: "json" }).$type<string[]>().notNull(),
    rubric_id: text(),
    rubric_version: integer(),
    compilation_id: text(),
    compilation_version: integer(),
  },
  (table) => [primaryKey({ columns: [table.set_id, table.position] })],
);

export const shares = sqliteTable("shares", {
  id: text().primaryKey(),
  token: text().notNull().unique(),
  set_id: setId(),
  version: integer().notNull(),
  with_references: integer({ mode: "boolean" }).notNull(),
  created_at: createdAt(),
  revoked_at: integer(),
});

export const jobs = sqliteTable("jobs", {
  id: text().primaryKey(),
  set_id: setId(),
  key_id: text().notNull(),
  task: text({ mode: "json" }).$type<JobTask>().notNull(),
  status: text({ enum: jobStatuses }).notNull(),
  total: integer().notNull(),
  done: integer().notNull(),
  failed: integer().notNull(),
  error: text({ mode: "json" }).$type<ProblemData>(),
  created_at: createdAt(),
});

export const jobFailures = sqliteTable(
  "job_failures",
  {
    job_id: text()
      .notNull()
      .references(() => jobs.id, { onDelete: "cascade" }),
    position: integer().notNull(),
    code: text().notNull(),
    detail: text().notNull(),
  },
  (table) => [primaryKey({ columns: [table.job_id, table.position] })],
);
