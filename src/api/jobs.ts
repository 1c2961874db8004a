import { z } from "zod";
import { budgetSchema, resumeSchema } from "../core/runs/run.ts";
import { jobDetailSchema, jobSchema, jobTaskSchema } from "../core/sets/job.ts";
import { cancelJob, describeJob, retryJob, startJob, viewOfJob } from "../features/jobs/manage.ts";
import { listJobs } from "../store/jobs.ts";
import { route } from "./route.ts";

export const routes = {
  startJob: route({
    method: "post",
    path: "/v1/jobs",
    scope: "write",
    summary: "Generate or compile a whole set, in the background",
    body: jobTaskSchema.extend({ set: z.string().describe("Its id or name."), budget: budgetSchema.optional() }),
    reply: jobDetailSchema,
    handle: ({ env, keyId, body: { set, budget, ...task } }) => startJob(env, set, task, budget, keyId),
  }),

  listJobs: route({
    method: "get",
    path: "/v1/jobs",
    scope: "read",
    summary: "List jobs, newest first",
    reply: z.object({ jobs: z.array(jobSchema) }),
    handle: async ({ db }) => ({ jobs: (await listJobs(db)).map(viewOfJob) }),
  }),

  getJob: route({
    method: "get",
    path: "/v1/jobs/{id}",
    scope: "read",
    summary: "Read a job's progress, usage and failed rows",
    reply: jobDetailSchema,
    handle: ({ env, id }) => describeJob(env, id),
  }),

  cancelJob: route({
    method: "post",
    path: "/v1/jobs/{id}/cancel",
    scope: "write",
    summary: "Cancel a job. Rows under way are finished and kept",
    reply: jobDetailSchema,
    handle: ({ env, id }) => cancelJob(env, id),
  }),

  retryJob: route({
    method: "post",
    path: "/v1/jobs/{id}/retry",
    scope: "write",
    summary: "Take up a job's failed and unfinished rows",
    body: resumeSchema,
    reply: jobDetailSchema,
    handle: ({ env, id, body }) => retryJob(env, id, body.budget),
  }),
};
