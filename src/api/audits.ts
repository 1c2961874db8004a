import { z } from "zod";
import {
  auditDetailSchema,
  auditedRowSchema,
  auditRowSchema,
  auditSchema,
  auditTaskSchema,
} from "../core/audits/audit.ts";
import { limits } from "../core/limits.ts";
import { budgetSchema, resumeSchema } from "../core/runs/run.ts";
import { rowProblemsSchema } from "../core/sets/job.ts";
import {
  addRows,
  auditedRows,
  cancelAudit,
  describeAudit,
  openAudit,
  removeAudit,
  startAudit,
} from "../features/audits/manage.ts";
import { listAudits } from "../store/audits.ts";
import { route } from "./route.ts";

/** Each row is checked by itself later, so that a bad one need not cost the rest. */
const rows = z.array(auditRowSchema.or(z.unknown())).min(1).max(limits.rowsPerRequest);

export const routes = {
  openAudit: route({
    method: "post",
    path: "/v1/audits",
    scope: "write",
    summary: "Start an edit audit, an evaluation, a comparison or a check of a judge",
    body: z.strictObject({
      task: auditTaskSchema,
      name: z.string().trim().min(1).max(200).optional(),
      set: z.string().optional().describe("Rows that bring no rubric take it from here, by `id` or prompt."),
      budget: budgetSchema.optional(),
      rows: rows
        .optional()
        .describe("With these it starts at once. For more, leave them out, send them, and start it."),
    }),
    reply: auditDetailSchema,
    handle: ({ env, keyId, body }) => openAudit(env, body, keyId),
  }),

  putAuditRows: route({
    method: "put",
    path: "/v1/audits/{id}/rows",
    scope: "write",
    summary: "Send rows of an audit that has not started. Bad ones are named, and the rest stored",
    body: z.strictObject({ start: z.int().min(0).describe("The position of the first of these rows, from 0."), rows }),
    reply: z.object({ rejected: rowProblemsSchema }),
    handle: async ({ db, id, body }) => ({ rejected: await addRows(db, id, body.start, body.rows) }),
  }),

  startAudit: route({
    method: "post",
    path: "/v1/audits/{id}/start",
    scope: "write",
    summary: "Start an audit whose rows have arrived, or take up its failed and unfinished rows",
    body: resumeSchema,
    reply: auditDetailSchema,
    handle: ({ env, id, body }) => startAudit(env, id, body.budget),
  }),

  listAudits: route({
    method: "get",
    path: "/v1/audits",
    scope: "read",
    summary: "List audits, newest first",
    reply: z.object({ audits: z.array(auditSchema) }),
    handle: async ({ db }) => ({ audits: await listAudits(db) }),
  }),

  getAudit: route({
    method: "get",
    path: "/v1/audits/{id}",
    scope: "read",
    summary: "Read an audit's progress and its report",
    reply: auditDetailSchema,
    handle: ({ env, id }) => describeAudit(env, id),
  }),

  getAuditRows: route({
    method: "get",
    path: "/v1/audits/{id}/rows",
    scope: "read",
    summary: "Read a page of an audit's answers, edits and verdicts",
    query: z.strictObject({
      start: z.int().min(0).default(0).describe("The `next` of the page before."),
      limit: z.int().min(1).max(20).default(10),
      edit: z.string().optional().describe("Gives only this edit, and the originals."),
    }),
    reply: z.object({ rows: z.array(auditedRowSchema), next: z.int().nullable() }),
    handle: ({ db, id, query }) => auditedRows(db, id, query),
  }),

  cancelAudit: route({
    method: "post",
    path: "/v1/audits/{id}/cancel",
    scope: "write",
    summary: "Cancel an audit, and report on the rows that are done",
    reply: auditDetailSchema,
    handle: ({ env, id }) => cancelAudit(env, id),
  }),

  deleteAudit: route({
    method: "delete",
    path: "/v1/audits/{id}",
    scope: "write",
    summary: "Delete an audit, with its answers and edits",
    reply: auditDetailSchema,
    handle: ({ env, id }) => removeAudit(env, id),
  }),
};
