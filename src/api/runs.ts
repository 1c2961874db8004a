import { z } from "zod";
import {
  alarmSchema,
  constantsSchema,
  keptGroupSchema,
  monitorSettingsSchema,
  stepSchema,
} from "../core/runs/monitor.ts";
import { budgetSchema, runDetailSchema, runSchema, usageByKeySchema } from "../core/runs/run.ts";
import { totalUsage } from "../core/usage.ts";
import { deleteRun, describeRun, setBudget, setMonitor } from "../features/runs/manage.ts";
import { keptGroups, runConstants, runSteps } from "../features/runs/views.ts";
import { listRuns } from "../store/runs.ts";
import { listUsage } from "../store/usage.ts";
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
    summary: "Read a run's scorer, budget, usage and alarms",
    reply: runDetailSchema,
    handle: ({ env, id }) => describeRun(env, id),
  }),

  deleteRun: route({
    method: "delete",
    path: "/v1/runs/{name}",
    scope: "admin",
    summary: "Delete a run with its budget, usage, statistics and kept groups. Verdicts and rubrics stay",
    reply: runDetailSchema,
    handle: ({ env, id }) => deleteRun(env, id),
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

  setMonitor: route({
    method: "put",
    path: "/v1/runs/{name}/monitor",
    scope: "write",
    summary:
      "Turn probing and the keeping of text on or off, before or after a run starts. What is left out stays as it was",
    body: monitorSettingsSchema,
    reply: runDetailSchema,
    handle: ({ env, id, body }) => setMonitor(env, id, body),
  }),

  getSteps: route({
    method: "get",
    path: "/v1/runs/{name}/steps",
    scope: "read",
    summary: "Read a run's statistics for each step, and its alarms",
    query: z.strictObject({ start: z.int().min(0).default(0).describe("The `next` of the page before.") }),
    reply: z.object({ steps: z.array(stepSchema), alarms: z.array(alarmSchema), next: z.int().nullable() }),
    handle: ({ env, id, query }) => runSteps(env, id, query.start),
  }),

  getRunCriteria: route({
    method: "get",
    path: "/v1/runs/{name}/criteria",
    scope: "read",
    summary: "Find the criteria or dimensions that a run's responses always or never meet",
    reply: constantsSchema,
    handle: ({ env, id }) => runConstants(env, id),
  }),

  getRunGroups: route({
    method: "get",
    path: "/v1/runs/{name}/groups",
    scope: "read",
    summary: "Read the first four groups of a step, with their verdicts",
    query: z.strictObject({ step: z.int().min(0).optional().describe("By default the latest.") }),
    reply: z.object({ groups: z.array(keptGroupSchema) }),
    handle: async ({ env, id, query }) => ({ groups: await keptGroups(env, id, query.step) }),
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
