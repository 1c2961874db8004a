import { Hono } from "hono";
import { api } from "../../api/routes.ts";
import { Empty, Heading, Notice, Progress, Prose, Status } from "../parts/basics.tsx";
import { callApi, formOf, type PageContext, type PageEnv } from "../parts/context.ts";
import { counted, day } from "../parts/format.ts";
import { page } from "../parts/layout.tsx";
import { Table } from "../parts/table.tsx";
import { budgetIn, WorkRecord, WorkState } from "../parts/work.tsx";
import { editedAnswersPage } from "./answers.tsx";
import { kindNames, ReportView } from "./reports.tsx";

export const auditPages = new Hono<PageEnv>()
  .get("/", listPage)
  .get("/:id", auditPage)
  .get("/:id/answers", editedAnswersPage)
  .post("/:id/cancel", async (c) =>
    c.redirect(`/audits/${(await callApi(c, api.cancelAudit, { id: c.req.param("id") })).id}`, 303),
  )
  .post("/:id/start", async (c) => {
    const body = { budget: budgetIn((await formOf(c)).calls) };
    return c.redirect(`/audits/${(await callApi(c, api.startAudit, { id: c.req.param("id"), body })).id}`, 303);
  });

async function listPage(c: PageContext): Promise<Response> {
  const { audits } = await callApi(c, api.listAudits);
  return page(
    c,
    "Audits",
    <>
      <Heading title="Audits">
        What a reward pays for, how good a checkpoint is, and how far a judge can be trusted.
      </Heading>
      {audits.length === 0 ? (
        <Empty command="rubricate audit examples/fever.jsonl">
          No audits yet. Try a reward before you train on it:
        </Empty>
      ) : (
        <Table
          label="Audits"
          rows={audits}
          text={{
            Name: ({ id, name }) => <a href={`/audits/${id}`}>{name}</a>,
            Kind: ({ task }) => kindNames[task.kind],
            Status: ({ status }) => <Status of={status} />,
            Done: (audit) => <Progress {...audit} />,
          }}
          numbers={{ Started: ({ created_at }) => day(created_at) }}
        />
      )}
    </>,
  );
}

async function auditPage(c: PageContext): Promise<Response> {
  const audit = await callApi(c, api.getAudit, { id: c.req.param("id") });
  const path = `/audits/${audit.id}`;
  return page(
    c,
    audit.name,
    <>
      <Heading above={<a href="/audits">Audits</a>} title={audit.name}>
        <Status of={audit.status} /> {kindNames[audit.task.kind]} of {counted(audit.total, "row")}, started on{" "}
        {day(audit.created_at)}.
      </Heading>
      {audit.warnings.map((warning) => (
        <Notice tone="warn">
          <Prose text={warning} />
        </Notice>
      ))}
      {audit.status === "uploading" && (
        <Empty>Its rows are still arriving. If the upload was cut off, send the audit again.</Empty>
      )}
      <WorkState c={c} work={audit} cancel={`${path}/cancel`} resume={`${path}/start`} />
      {audit.report && <ReportView report={audit.report} path={path} />}
      <h2>What it took</h2>
      <WorkRecord work={audit} />
    </>,
  );
}
