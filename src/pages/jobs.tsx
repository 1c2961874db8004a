import { Hono } from "hono";
import type { z } from "zod";
import { api } from "../api/routes.ts";
import type { jobSchema } from "../jobs/shapes.ts";
import type { Budget } from "../runs/shapes.ts";
import { callApi, may, type PageContext, type PageEnv } from "./context.ts";
import { count, day } from "./format.ts";
import { page } from "./layout.tsx";
import { Action, Figures, Heading, Notice, Progress, Prose, Status } from "./parts/basics.tsx";
import { Table } from "./parts/table.tsx";
import { usageFigures } from "./usage.tsx";

type Job = z.infer<typeof jobSchema>;

export const jobPages = new Hono<PageEnv>()
  .get("/:id", jobPage)
  .post("/:id/cancel", async (c) =>
    c.redirect(`/jobs/${(await callApi(c, api.cancelJob, { id: c.req.param("id") })).id}`, 303),
  )
  .post("/:id/retry", async (c) => {
    const body = { budget: budgetIn((await c.req.parseBody()).calls) };
    return c.redirect(`/jobs/${(await callApi(c, api.retryJob, { id: c.req.param("id"), body })).id}`, 303);
  });

export function CallLimit({ placeholder = "No limit" }: { placeholder?: string }) {
  return (
    <label>
      Most model calls
      <input type="number" name="calls" min={1} placeholder={placeholder} />
    </label>
  );
}

export function budgetIn(calls: unknown): Budget | undefined {
  return calls ? { calls: Number(calls) } : undefined;
}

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
  const isRunning = job.status === "running";
  return page(
    c,
    titleOf(job),
    <>
      <Heading above={<a href={`/sets/${set.id}`}>{set.name}</a>} title={titleOf(job)}>
        <Status of={job.status} /> Started on {day(job.created_at)}, for the domain “{job.task.domain}”.
        {isRunning && " It goes on if you close this page."}
      </Heading>
      {job.error && (
        <Notice tone="bad">
          <Prose text={job.error.detail} />
        </Notice>
      )}
      <div class="stack" data-live={isRunning || undefined}>
        <Progress {...job} />
        <Figures of={{ "Failed rows": count(job.failed), ...usageFigures(job.usage) }} />
      </div>
      {may(c, "write") && isRunning && <Action to={`/jobs/${job.id}/cancel`}>Cancel the job</Action>}
      {may(c, "write") && !isRunning && job.done < job.total && (
        <form class="row" method="post" action={`/jobs/${job.id}/retry`}>
          <CallLimit placeholder="As before" />
          <button type="submit" class="primary">
            Take up the rest
          </button>
        </form>
      )}
      {job.failures.length > 0 && (
        <>
          <h2>Failed rows{job.failed > job.failures.length && `: the first ${job.failures.length}`}</h2>
          <Table
            label="Failed rows"
            rows={job.failures}
            text={{
              Row: ({ position }) => count(position + 1),
              Cause: ({ detail }) => <Prose text={detail} />,
            }}
          />
        </>
      )}
    </>,
  );
}
