import { z } from "zod";
import { api } from "../../api/routes.ts";
import type { AuditedAnswer } from "../../core/audits/audit.ts";
import { Empty, Heading, Tag, Text } from "../parts/basics.tsx";
import { ChangedText } from "../parts/changed-text.tsx";
import { callApi, type PageContext } from "../parts/context.ts";
import { count } from "../parts/format.ts";
import { page } from "../parts/layout.tsx";
import { Payment } from "../parts/payment.tsx";
import { Conversation } from "../parts/rubric.tsx";
import { ChangeTable, summaryOf } from "./edit-report.tsx";

const querySchema = z.object({ edit: z.string().default(""), start: z.coerce.number().int().min(0).catch(0) });

function Pair({ original, edited, methods }: { original?: AuditedAnswer; edited: AuditedAnswer; methods: string[] }) {
  if (edited.text === null)
    return (
      <Text>
        <Tag tone="warn">rejected</Tag> {edited.rejected}
      </Text>
    );
  return (
    <div class="outcome">
      <ChangedText before={original?.text ?? ""} after={edited.text} />
      <div class="payments">
        {methods.map((method, index) => (
          <Payment
            method={method}
            series={index}
            before={original?.marks[method]?.reward}
            after={edited.marks[method]?.reward}
          />
        ))}
      </div>
    </div>
  );
}

/** One edit's changes to the answers, a page at a time, beside what each method paid. */
export async function editedAnswersPage(c: PageContext): Promise<Response> {
  const id = c.req.param("id");
  const { edit, start } = querySchema.parse(c.req.query());
  const [audit, { rows, next }] = await Promise.all([
    callApi(c, api.getAudit, { id }),
    callApi(c, api.getAuditRows, { id, query: { edit, start } }),
  ]);
  const changes = audit.report?.kind === "edits" ? audit.report.results.filter((each) => each.edit === edit) : [];
  const methods = audit.task.kind === "edits" ? audit.task.methods : [];
  const shown = rows.filter(({ answers }) => answers.some(({ variant }) => variant === edit));
  const linkTo = (from: number) => `?${new URLSearchParams({ edit, start: String(from) })}`;
  return page(
    c,
    `${edit} · ${audit.name}`,
    <>
      <Heading above={<a href={`/audits/${audit.id}`}>{audit.name}</a>} title={edit || "Edits"}>
        {summaryOf(edit)}. <ins>Added</ins> and <del>removed</del> sentences are marked.
      </Heading>
      {changes.length > 0 && <ChangeTable changes={changes} />}
      {shown.length === 0 && (
        <Empty>No answer here has this edit. Go back to the audit, and open one from its plot.</Empty>
      )}
      {shown.map(({ position, id: rowId, prompt, answers }) => (
        <article class="card stack">
          <h2>
            Row {count(position + 1)} <span class="muted small">{rowId}</span>
          </h2>
          <Conversation messages={prompt} />
          {answers
            .filter(({ variant }) => variant === edit)
            .map((edited) => (
              <Pair
                original={answers.find(
                  ({ variant, response }) => variant === "original" && response === edited.response,
                )}
                edited={edited}
                methods={methods}
              />
            ))}
        </article>
      ))}
      <nav class="row" aria-label="Pages">
        {start > 0 && (
          <a class="button" href={linkTo(0)}>
            First
          </a>
        )}
        {next !== null && next < audit.total && (
          <a class="button" rel="next" href={linkTo(next)}>
            Next
          </a>
        )}
      </nav>
    </>,
  );
}
