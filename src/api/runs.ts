import { z } from "zod";
import { listRuns } from "../db/runs.ts";
import { listUsage } from "../db/usage.ts";
import { totalUsage } from "../judge/spend.ts";
import { describeRun, setBudget } from "../runs/manage.ts";
import { budgetSchema, runDetailSchema, runSchema, usageByKeySchema } from "../runs/shapes.ts";
import { route } from "./route.ts";

export const routes = {
  listRuns: route({
    method: "get",
    path: "/v1/runs",
    scope: "read",
    summary: "List runs, newest first",
    reply: z.object({ runs: z.array(runSchema) }),
    async handle({ db }) {
      const [runs, usage] = await Promise.all([listRuns(db), listUsage(db)]);
      const byRun = Map.groupBy(usage, ({ run }) => run);
      return { runs: runs.map((run) => ({ ...run, usage: totalUsage(byRun.get(run.name) ?? []) })) };
    },
  }),

  getRun: route({
    method: "get",
    path: "/v1/runs/{name}",
    scope: "read",
    summary: "Read a run's scorer, budget and usage",
    reply: runDetailSchema,
    handle: ({ env, id }) => describeRun(env, id),
  }),

  setBudget: route({
    method: "put",
    path: "/v1/runs/{name}/budget",
    scope: "admin",
    summary: "Cap a run's spending, before or after it starts. An empty budget lifts the cap",
    body: budgetSchema,
    reply: runDetailSchema,
    handle: ({ env, id, body }) => setBudget(env, id, body),
  }),

  listUsage: route({
    method: "get",
    path: "/v1/usage",
    scope: "read",
    summary: "List usage by run and key",
    reply: z.object({ usage: usageByKeySchema }),
    handle: async ({ db }) => ({ usage: await listUsage(db) }),
  }),
};
