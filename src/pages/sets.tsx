import { Hono } from "hono";
import type { z } from "zod";
import { api } from "../api/routes.ts";
import type { setDetailSchema, shareSchema } from "../core/sets/set.ts";
import { SetReader } from "../features/sets/reader.ts";
import { openDatabase } from "../store/database.ts";
import { JobTable } from "./jobs.tsx";
import { Action, Command, DomainField, Empty, Figures, Heading, Status } from "./parts/basics.tsx";
import { callApi, formOf, may, type PageContext, type PageEnv } from "./parts/context.ts";
import { count, day } from "./parts/format.ts";
import { page } from "./parts/layout.tsx";
import { Table } from "./parts/table.tsx";
import { budgetIn, CallLimit } from "./parts/work.tsx";
import { browseRows, downloadRow, downloadSet } from "./set-rows.tsx";

type SetDetail = z.infer<typeof setDetailSchema>;

const setOf = (c: PageContext) => callApi(c, api.getSet, { id: c.req.param("id") });
const readerOf = (c: PageContext, set: SetDetail) => new SetReader(openDatabase(c.env), set);

export const setPages = new Hono<PageEnv>()
  .get("/", listPage)
  .get("/:id", setPage)
  .get("/:id/rubrics.jsonl", async (c) => downloadSet(c, readerOf(c, await setOf(c))))
  .get("/:id/rows/:number", async (c) => downloadRow(c, readerOf(c, await setOf(c))))
  .post("/:id/jobs", async (c) => {
    const { kind, domain, calls } = await formOf(c);
    const body = { set: c.req.param("id"), kind, domain, compile: kind === "generate", budget: budgetIn(calls) };
    return c.redirect(`/jobs/${(await callApi(c, api.startJob, { body })).id}`, 303);
  })
  .post("/:id/shares", async (c) => {
    const body = { set: c.req.param("id"), with_references: "with_references" in (await formOf(c)) };
    return c.redirect(`/sets/${(await callApi(c, api.createShare, { body })).set_id}`, 303);
  })
  .post("/:id/shares/:share/revoke", async (c) =>
    c.redirect(`/sets/${(await callApi(c, api.revokeShare, { id: c.req.param("share") })).set_id}`, 303),
  );

async function listPage(c: PageContext): Promise<Response> {
  const [{ sets }, { jobs }] = await Promise.all([callApi(c, api.listSets), callApi(c, api.listJobs)]);
  return page(
    c,
    "Sets",
    <>
      <Heading title="Sets">Datasets of prompts and rubrics, and the jobs that fill them in.</Heading>
      {sets.length === 0 ? (
        <Empty command="rubricate import examples/rubrics.csv">No sets yet. Import a file of prompts or rubrics:</Empty>
      ) : (
        <Table
          label="Sets"
          rows={sets}
          text={{
            Name: ({ id, name }) => <a href={`/sets/${id}`}>{name}</a>,
            Status: ({ status }) => <Status of={status} />,
          }}
          numbers={{
            Rows: ({ items }) => count(items),
            Imported: ({ created_at }) => day(created_at),
          }}
        />
      )}
      <h2>Jobs</h2>
      {jobs.length === 0 ? (
        <Empty>No jobs yet. Open a set to write its missing checklists, or to compile them into dimensions.</Empty>
      ) : (
        <JobTable jobs={jobs} sets={sets} />
      )}
    </>,
  );
}

function JobForm({ set }: { set: SetDetail }) {
  const unwritten = set.items - set.with_rubric;
  return (
    <form class="card stack" method="post" action={`/sets/${set.id}/jobs`}>
      <h2>Fill in what is missing</h2>
      <div class="row">
        <DomainField />
        <CallLimit />
      </div>
      <div class="row">
        {unwritten > 0 && (
          <button type="submit" name="kind" value="generate">
            Write {count(unwritten)} and compile all
          </button>
        )}
        {set.compiled < set.with_rubric && (
          <button type="submit" name="kind" value="compile">
            Compile {count(set.with_rubric - set.compiled)}
          </button>
        )}
      </div>
    </form>
  );
}

function Sharing({ set, shares, origin }: { set: SetDetail; shares: z.infer<typeof shareSchema>[]; origin: string }) {
  return (
    <div class="card stack">
      <h2>Share</h2>
      <p class="muted">Anyone with a link can read the set as it stood when the link was made.</p>
      {shares.map(({ id, path, created_at, with_references }) => (
        <div class="stack tight">
          <Command>{origin + path}</Command>
          <div class="row">
            <a class="grow" href={path}>
              Link of {day(created_at)}
              {with_references && ", with references"}
            </a>
            <Action to={`/sets/${set.id}/shares/${id}/revoke`} confirm="Revoke this link? It stops working at once.">
              Revoke
            </Action>
          </div>
        </div>
      ))}
      <form class="row" method="post" action={`/sets/${set.id}/shares`}>
        <button type="submit">Make a link</button>
        <label class="check">
          <input type="checkbox" name="with_references" /> with reference answers
        </label>
      </form>
    </div>
  );
}

async function setPage(c: PageContext): Promise<Response> {
  const set = await setOf(c);
  const path = `/sets/${set.id}`;
  const heading = (
    <Heading above={<a href="/sets">Sets</a>} title={set.name}>
      Imported on {day(set.created_at)}.{" "}
      {set.status === "ready" && <a href={`${path}/rubrics.jsonl`}>Download JSONL</a>}
    </Heading>
  );
  if (set.status === "importing") {
    const advice = "This set is still being imported. If the import was cut off, delete it and import it again:";
    return page(c, set.name, [heading, <Empty command={`rubricate sets delete ${set.id}`}>{advice}</Empty>]);
  }
  const shares = may(c, "admin") && (await callApi(c, api.listShares)).shares;
  return page(
    c,
    set.name,
    <>
      {heading}
      <Figures
        of={{ Rows: count(set.items), "With a rubric": count(set.with_rubric), Compiled: count(set.compiled) }}
      />
      <div class="columns">
        {may(c, "write") && set.compiled < set.items && <JobForm set={set} />}
        {shares && (
          <Sharing
            set={set}
            shares={shares.filter(({ set_id, revoked_at }) => set_id === set.id && !revoked_at)}
            origin={new URL(c.req.url).origin}
          />
        )}
      </div>
      {await browseRows(c, readerOf(c, set), path)}
    </>,
  );
}
