import { z } from "zod";
import { api } from "../../api/routes.ts";
import type { AuditedAnswer } from "../../core/audits/audit.ts";
import type { Result } from "../../core/rewards/reply.ts";
import { answerOf } from "../../engine/group.ts";
import { verdictsOf } from "../../features/audits/row-scorer.ts";
import { Empty, Heading, Tag, Text } from "../parts/basics.tsx";
import { componentSum } from "../parts/components.ts";
import { callApi, type PageContext } from "../parts/context.ts";
import { count } from "../parts/format.ts";
import { Conversation, GradedText } from "../parts/graded-text.tsx";
import { page } from "../parts/layout.tsx";
import { Payment } from "../parts/payment.tsx";
import { ChangeTable, summaryOf } from "./edit-report.tsx";

const querySchema = z.object({ edit: z.string().default(""), start: z.coerce.number().int().min(0).catch(0) });

/** An audit keeps only the text that the judge saw. Plain text is known by having that text's own id. */
function isEpisode({ text, marks }: AuditedAnswer): boolean {
  const id = Object.values(marks)[0]?.result.response_id;
  return text?.startsWith("[") === true && id !== undefined && id !== answerOf(text).id;
}

const isVetoed = (result?: Result) => result?.status === "scored" && result.vetoed;

function GuardedSum({ label, answer }: { label: string; answer?: AuditedAnswer }) {
  const result = answer?.marks.guarded?.result;
  if (result?.status !== "scored" || !result.components) return null;
  return (
    <p class="muted small">
      {label}, under guarded: <span class="sum">{componentSum(result.components, result.verdicts)}</span>
    </p>
  );
}

function Pair({ original, edited, methods }: { original?: AuditedAnswer; edited: AuditedAnswer; methods: string[] }) {
  if (edited.text === null)
    return (
      <Text>
        <Tag tone="warn">rejected</Tag> {edited.rejected}
      </Text>
    );
  return (
    <div class="outcome">
      <div class="stack tight">
        <GradedText
          text={edited.text}
          isEpisode={isEpisode(edited)}
          before={original?.text ?? ""}
          verdicts={verdictsOf(edited.marks.guarded)}
        />
        <GuardedSum label="Before" answer={original} />
        <GuardedSum label="After" answer={edited} />
      </div>
      <div class="payments">
        {methods.map((method, index) => (
          <Payment
            method={method}
            tone={`series-${index % 6}`}
            before={original?.marks[method]?.reward}
            after={edited.marks[method]?.reward}
          >
            {isVetoed(edited.marks[method]?.result) && <Tag tone="bad">vetoed</Tag>}
          </Payment>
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
  const methods = "methods" in audit.task ? audit.task.methods : [];
  const shown = rows.filter(({ answers }) => answers.some(({ variant }) => variant === edit));
  const linkTo = (from: number) => `?${new URLSearchParams({ edit, start: String(from) })}`;
  return page(
    c,
    `${edit} · ${audit.name}`,
    <>
      <Heading above={<a href={`/audits/${audit.id}`}>{audit.name}</a>} title={edit || "Edits"}>
        {summaryOf(edit)}. <ins>Added</ins> and <del>removed</del> sentences are marked
        {methods.includes("guarded") && [", and so is ", <mark>what guarded charged for</mark>]}.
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
