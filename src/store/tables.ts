import { index, integer, primaryKey, real, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { RowInput } from "../core/audits/audit.ts";
import { type AuditedAnswer, type AuditTask, auditStatuses } from "../core/audits/audit.ts";
import type { Report } from "../core/audits/reports.ts";
import type { Outcome } from "../core/audits/splices.ts";
import type { ProblemData } from "../core/problem.ts";
import type { Criterion, Dimension, Origin, Weighting } from "../core/rubric/rubric.ts";
import type { Constant } from "../core/runs/constants.ts";
import type { Alarm, KeptResponse, MonitorSettings } from "../core/runs/monitor.ts";
import type { Budget, Scorer } from "../core/runs/run.ts";
import type { Totals } from "../core/runs/totals.ts";
import type { MethodName } from "../core/scoring/methods.ts";
import type { Findings } from "../core/scoring/verdict.ts";
import { type JobTask, jobStatuses } from "../core/sets/job.ts";
import type { Message } from "../core/transcript/conversation.ts";

const json = <T>() => text({ mode: "json" }).$type<T>();
const createdAt = () => integer().notNull().$defaultFn(Date.now);

export const rubrics = sqliteTable("rubrics", {
  id: text().primaryKey(),
  prompt: json<Message[]>().notNull(),
  criteria: json<Criterion[]>().notNull(),
  weighting: text().$type<Weighting>().notNull(),
  origin: json<Origin>().notNull(),
  /** Its default compilation: the first whole one stored for it. Once set, it never changes. */
  compilation_id: text(),
  created_at: createdAt(),
});

const rubricId = () =>
  text()
    .notNull()
    .references(() => rubrics.id);

export const compilations = sqliteTable("compilations", {
  id: text().primaryKey(),
  rubric_id: rubricId(),
  dimensions: json<Dimension[]>().notNull(),
  origin: json<Origin>().notNull(),
  created_at: createdAt(),
});

/** Which rubric a request to the generator gave, so that the same request is paid for once. */
export const generations = sqliteTable("generations", {
  key: text().primaryKey(),
  rubric_id: rubricId(),
});

/** One row for each judge call, not each criterion: D1 bills by the row. */
export const verdicts = sqliteTable("verdicts", {
  key: text().primaryKey(),
  findings: json<Findings>().notNull(),
  created_at: createdAt(),
});

export const scopes = ["score", "read", "write", "admin"] as const;
export type Scope = (typeof scopes)[number];

export const keys = sqliteTable("keys", {
  id: text().primaryKey(),
  name: text().notNull(),
  hash: text().notNull().unique(),
  scopes: json<Scope[]>().notNull(),
  created_at: createdAt(),
  revoked_at: integer(),
});

export const runs = sqliteTable("runs", {
  name: text().primaryKey(),
  /** Every scorer that it has had, the current one last. */
  scorers: json<Scorer[]>().notNull(),
  budget: json<Budget>(),
  created_at: createdAt(),
  monitor: json<MonitorSettings>(),
  alarms: json<Alarm[]>().notNull().default([]),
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
    prompt: json<Message[]>(),
    reference: text(),
    tags: json<string[]>().notNull(),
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

const progress = () => ({
  total: integer().notNull(),
  done: integer().notNull(),
  failed: integer().notNull(),
  error: json<ProblemData>(),
});

export const jobs = sqliteTable("jobs", {
  id: text().primaryKey(),
  set_id: setId(),
  key_id: text().notNull(),
  task: json<JobTask>().notNull(),
  status: text({ enum: jobStatuses }).notNull(),
  ...progress(),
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

export const audits = sqliteTable("audits", {
  id: text().primaryKey(),
  name: text().notNull(),
  key_id: text().notNull(),
  /** Where rows that bring no rubric find theirs. The audit outlives it. */
  set_id: text(),
  task: json<AuditTask>().notNull(),
  warnings: json<string[]>().notNull(),
  status: text({ enum: auditStatuses }).notNull(),
  ...progress(),
  report: json<Report>(),
  created_at: createdAt(),
});

const auditId = () =>
  text()
    .notNull()
    .references(() => audits.id, { onDelete: "cascade" });

/** `input` comes last, so that reading the other columns does not page through its text. */
export const auditRows = sqliteTable(
  "audit_rows",
  {
    audit_id: auditId(),
    position: integer().notNull(),
    source_id: text(),
    /** A rubric's id, or a compilation's. */
    rubric: text(),
    prompt_key: text().notNull(),
    found: json(),
    failure: json<ProblemData>(),
    input: json<RowInput>().notNull(),
  },
  (table) => [primaryKey({ columns: [table.audit_id, table.position] })],
);

export const auditAnswers = sqliteTable(
  "audit_answers",
  {
    audit_id: auditId(),
    position: integer().notNull(),
    place: integer().notNull(),
    response: integer().notNull(),
    variant: text().notNull(),
    rejected: text(),
    marks: json<AuditedAnswer["marks"]>().notNull(),
    text: text(),
  },
  (table) => [primaryKey({ columns: [table.audit_id, table.position, table.place] })],
);

/** What the editor made of a request. It holds an answer's text, so it goes with the audit that first asked. */
export const editDrafts = sqliteTable(
  "edit_drafts",
  { key: text().primaryKey(), audit_id: auditId(), outcome: json<Outcome>().notNull() },
  (table) => [index("edit_drafts_by_audit").on(table.audit_id)],
);

export const runSteps = sqliteTable(
  "run_steps",
  { run: text().notNull(), step: integer().notNull(), totals: json<Totals>().notNull() },
  (table) => [primaryKey({ columns: [table.run, table.step] })],
);

/** For each rubric that a run has met, the verdicts that no response has yet changed. */
export const runRubrics = sqliteTable(
  "run_rubrics",
  {
    run: text().notNull(),
    /** A compilation's id where the method reads dimensions, and else a rubric's. */
    rubric: text().notNull(),
    responses: integer().notNull(),
    items: integer().notNull(),
    constant: json<Constant[]>().notNull(),
  },
  (table) => [primaryKey({ columns: [table.run, table.rubric] })],
);

/** A few of each step's groups, to look at. A group that arrives in pieces has a row for each. */
export const runGroups = sqliteTable(
  "run_groups",
  {
    run: text().notNull(),
    step: integer().notNull(),
    id: text().notNull(),
    piece: integer().notNull(),
    rubric: text(),
    method: text().$type<MethodName>().notNull(),
    responses: json<KeptResponse[]>().notNull(),
  },
  (table) => [primaryKey({ columns: [table.run, table.step, table.id, table.piece] })],
);

export const visitorTurns = sqliteTable(
  "visitor_turns",
  { hour: text().notNull(), visitor: text().notNull(), turns: integer().notNull() },
  (table) => [primaryKey({ columns: [table.hour, table.visitor] })],
);
