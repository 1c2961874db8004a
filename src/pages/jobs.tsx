import { Hono } from "hono";
import { api } from "../api/routes.ts";
import type { Job } from "../core/sets/job.ts";
import { Heading, Progress, Status } from "./parts/basics.tsx";
import { callApi, formOf, type PageContext, type PageEnv } from "./parts/context.ts";
import { count, day } from "./parts/format.ts";
import { page } from "./parts/layout.tsx";
import { Table } from "./parts/table.tsx";
import { budgetIn, WorkRecord, WorkState } from "./parts/work.tsx";

export const jobPages = new Hono<PageEnv>()
  .get("/:id", jobPage)
  .post("/:id/cancel", async (c) =>
    c.redirect(`/jobs/${(await callApi(c, api.cancelJob, { id: c.req.param("id") })).id}`, 303),
  )
  .post("/:id/retry", async (c) => {
    const body = { budget: budgetIn((await formOf(c)).calls) };
    return c.redirect(`/jobs/${(await callApi(c, api.retryJob, { id: c.req.param("id"), body })).id}`, 303);
  });

function titleOf({ task }: Job): string {
  if (task.kind === "compile") return "Compile dimensions";
  return task.compile ? "Write and compile checklists" : "Write checklists";
}

export function JobTable({ jobs, sets }: { jobs: Job[]; sets: { id: string; name: string }[] }) {
  const names = new Map(sets.map(({ id, name }) => [id, name]));
  return (
    <Table
      label="Jobs"
      rows={jobs}
      text={{
        Job: (job) => <a href={`/jobs/${job.id}`}>{titleOf(job)}</a>,
        Set: ({ set_id }) => names.get(set_id),
        Status: ({ status }) => <Status of={status} />,
        Done: (job) => <Progress {...job} />,
      }}
      numbers={{
        Failed: ({ failed }) => count(failed),
        Started: ({ created_at }) => day(created_at),
      }}
    />
  );
}

async function jobPage(c: PageContext): Promise<Response> {
  const job = await callApi(c, api.getJob, { id: c.req.param("id") });
  const set = await callApi(c, api.getSet, { id: job.set_id });
  return page(
    c,
    titleOf(job),
    <>
      <Heading above={<a href={`/sets/${set.id}`}>{set.name}</a>} title={titleOf(job)}>
        <Status of={job.status} /> Started on {day(job.created_at)}, for the domain “{job.task.domain}”.
      </Heading>
      <WorkState c={c} work={job} cancel={`/jobs/${job.id}/cancel`} resume={`/jobs/${job.id}/retry`} />
      <WorkRecord work={job} />
    </>,
  );
}
