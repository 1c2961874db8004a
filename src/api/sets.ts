import { z } from "zod";
import { limits } from "../core/limits.ts";
import { readRow } from "../core/rubric/read-row.ts";
import { rowOf, rowSchema, setDetailSchema, setNameSchema, setSchema } from "../core/sets/set.ts";
import { refuseIfBusy } from "../features/jobs/manage.ts";
import {
  countProgress,
  createSet,
  deleteSet,
  findItems,
  finishSet,
  inRange,
  listSets,
  requireSet,
  type SetRecord,
  storeItems,
} from "../store/sets.ts";
import { route } from "./route.ts";

function viewOf({ version: _, ...set }: SetRecord): z.infer<typeof setSchema> {
  return set;
}

export const routes = {
  createSet: route({
    method: "post",
    path: "/v1/sets",
    scope: "write",
    summary: "Start a set. Then send its rows, and finish it",
    body: z.strictObject({ name: setNameSchema }),
    reply: setSchema,
    handle: async ({ db, body }) => viewOf(await createSet(db, body.name)),
  }),

  putRows: route({
    method: "put",
    path: "/v1/sets/{id}/rows",
    scope: "write",
    summary: "Send rows of an unfinished set, in any known layout. If one is bad, none is stored",
    body: z.strictObject({
      start: z.int().min(0).max(limits.setRows).describe("The position of the first of these rows, from 0."),
      rows: z.array(z.unknown()).min(1).max(limits.rowsPerRequest),
    }),
    reply: z.object({
      rubric_ids: z.array(z.string().nullable()),
      stale_dimensions: z
        .array(z.int())
        .describe("The positions of rows whose dimensions were left out, being compiled from other criteria."),
    }),
    async handle({ db, id, body: { start, rows } }) {
      const set = await requireSet(db, id, "importing");
      const items = rows.map((row, index) => readRow(row, ["rows", index]));
      await storeItems(db, set.id, start, items);
      return {
        rubric_ids: items.map(({ rubric }) => rubric?.id ?? null),
        stale_dimensions: items.flatMap(({ staleDimensions }, index) => (staleDimensions ? start + index : [])),
      };
    },
  }),

  finishSet: route({
    method: "post",
    path: "/v1/sets/{id}/finish",
    scope: "write",
    summary: "Finish a set, once all its rows have arrived",
    body: z.strictObject({ items: z.int().min(1).max(limits.setRows).describe("How many rows were sent.") }),
    reply: setSchema,
    handle: async ({ db, id, body }) => viewOf(await finishSet(db, await requireSet(db, id), body.items)),
  }),

  listSets: route({
    method: "get",
    path: "/v1/sets",
    scope: "read",
    summary: "List sets, newest first",
    reply: z.object({ sets: z.array(setSchema) }),
    handle: async ({ db }) => ({ sets: (await listSets(db)).map(viewOf) }),
  }),

  getSet: route({
    method: "get",
    path: "/v1/sets/{id}",
    scope: "read",
    summary: "Read a set's counts, by its id or name",
    reply: setDetailSchema,
    async handle({ db, id }) {
      const set = await requireSet(db, id);
      return { ...viewOf(set), ...(await countProgress(db, set.id)) };
    },
  }),

  getRows: route({
    method: "get",
    path: "/v1/sets/{id}/rows",
    scope: "read",
    summary: "Read a page of a set's rows",
    query: z.strictObject({
      start: z.int().min(0).default(0),
      limit: z.int().min(1).max(limits.rowsPerRequest).default(100),
    }),
    reply: z.object({ rows: z.array(rowSchema) }),
    async handle({ db, id, query: { start, limit } }) {
      const set = await requireSet(db, id, "ready");
      return { rows: (await findItems(db, { where: inRange(set.id, start, limit), limit })).map(rowOf) };
    },
  }),

  deleteSet: route({
    method: "delete",
    path: "/v1/sets/{id}",
    scope: "write",
    summary: "Delete a set with its shares and jobs. Its rubrics stay",
    reply: setSchema,
    async handle({ env, db, id }) {
      const set = await requireSet(db, id);
      await refuseIfBusy(env, set.id);
      await deleteSet(db, set.id);
      return viewOf(set);
    },
  }),
};
