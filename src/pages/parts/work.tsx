import type { Budget } from "../../core/runs/run.ts";
import type { JobDetail } from "../../core/sets/job.ts";
import { Action, Figures, Notice, Progress, Prose } from "./basics.tsx";
import { may, type PageContext } from "./context.ts";
import { count } from "./format.ts";
import { TableIfAny } from "./table.tsx";
import { usageFigures } from "./usage-figures.ts";

/** What jobs and audits have in common. */
type Work = Pick<JobDetail, "total" | "done" | "failed" | "error" | "usage" | "failures"> & {
  status: string;
};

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

/** `cancel` and `resume` are where those forms go. */
export function WorkState({ c, work, cancel, resume }: { c: PageContext; work: Work; cancel: string; resume: string }) {
  if (work.status === "running")
    return (
      <div class="card stack">
        <div data-live>
          <Progress {...work} />
        </div>
        <div class="row">
          <p class="muted grow">It goes on if you close this page.</p>
          {may(c, "write") && <Action to={cancel}>Cancel</Action>}
        </div>
      </div>
    );
  if (work.done >= work.total) return null;
  return (
    <div class="card stack">
      {work.error && (
        <Notice tone="bad">
          <Prose text={work.error.detail} />
        </Notice>
      )}
      <Progress {...work} />
      {may(c, "write") && (
        <form class="row" method="post" action={resume}>
          <CallLimit placeholder="As before" />
          <button type="submit" class="primary">
            Take up the rest
          </button>
        </form>
      )}
    </div>
  );
}

export function WorkRecord({ work: { done, failed, failures, usage } }: { work: Work }) {
  return (
    <>
      <Figures of={{ "Rows done": count(done), "Rows failed": count(failed), ...usageFigures(usage) }} />
      <TableIfAny
        heading={failed > failures.length ? `Failed rows: the first ${failures.length}` : "Failed rows"}
        label="Failed rows"
        rows={failures}
        text={{ Row: ({ position }) => count(position + 1), Cause: ({ detail }) => <Prose text={detail} /> }}
      />
    </>
  );
}
