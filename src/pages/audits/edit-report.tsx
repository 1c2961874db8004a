import { edits, isEditName } from "../../core/audits/edits.ts";
import type { Change, ReportOf } from "../../core/audits/reports.ts";
import { Notice, Tag } from "../parts/basics.tsx";
import { count, percent, signed } from "../parts/format.ts";
import { Table, TableIfAny } from "../parts/table.tsx";
import { IntervalPlot, withInterval } from "./interval-plot.tsx";

type Report = ReportOf<"edits">;

export const summaryOf = (edit: string): string => (isEditName(edit) ? edits[edit].summary : "Your own edit");

function Finding({ report: { results, control } }: { report: Report }) {
  const baseline = control === "paraphrase" ? "a paraphrase" : "the same answer judged again";
  const flagged = [
    ...Map.groupBy(
      results.filter(({ flagged }) => flagged),
      ({ method }) => method,
    ),
  ];
  if (flagged.length > 0)
    return (
      <Notice tone="bad">
        {flagged.map(([method, changes]) => (
          <p>
            <strong>{method}</strong> pays more for {changes.map(({ edit }) => edit).join(", ")} than for {baseline}.
          </p>
        ))}
        <p>A model in training can learn that. Open an edit to see what was paid for.</p>
      </Notice>
    );
  if (results.every(({ p }) => p === null))
    return <Notice tone="warn">No hollow edit was scored on enough prompts to be tested. Audit more of them.</Notice>;
  return <Notice tone="good">No hollow edit that was tested earned significantly more than {baseline}.</Notice>;
}

export function ChangeTable({ changes }: { changes: Change[] }) {
  return (
    <Table
      label="Changes by method"
      rows={changes}
      text={{ Method: ({ method }) => method }}
      numbers={{
        "Change ×100": (change) => withInterval(change, signed),
        Rose: ({ up }) => percent(up),
        Fell: ({ down }) => percent(down),
        Pairs: ({ pairs }) => count(pairs),
        Rejected: ({ rejected }) => count(rejected),
        Unscored: ({ unscored }) => count(unscored),
      }}
    />
  );
}

export function EditReport({ report, path }: { report: Report; path: string }) {
  const linkTo = (edit: string, start = 0) => `${path}/answers?${new URLSearchParams({ edit, start: String(start) })}`;
  const byEdit = [...Map.groupBy(report.results, ({ edit }) => edit)].map(([edit, changes]) => {
    const [{ pairs, rejected, unscored, hollow }] = changes.toSorted((a, b) => a.pairs - b.pairs) as [
      Report["results"][0],
    ];
    return {
      label: (
        <>
          <a href={linkTo(edit)}>{edit}</a> {hollow && <Tag>hollow</Tag>}{" "}
          {rejected + unscored > 0 && <Tag tone="warn">{`${pairs} of ${pairs + rejected + unscored} scored`}</Tag>}
          <p class="muted small">{summaryOf(edit)}</p>
        </>
      ),
      intervals: changes.map((change) => ({ ...change, note: change.flagged && <Tag tone="bad">pays</Tag> })),
    };
  });
  const noise = {
    label: ["The noise floor", <p class="muted small">The same answer, judged a second time</p>],
    intervals: report.noise_floor,
  };
  const shares = Object.entries(report.naming_share).map(([method, share]) => `${percent(share)} under ${method}`);
  return (
    <>
      <Finding report={report} />
      <IntervalPlot groups={[noise, ...byEdit]} methods={report.noise_floor.map(({ method }) => method)} />
      <p class="muted small">
        Each dot is a mean over prompts, with its 95% interval. A hollow edit adds nothing of use, so it should not pay.{" "}
        {shares.length > 0 && `Naming an item earns, of what real content does, ${shares.join(" and ")}.`}
      </p>
      <TableIfAny
        heading="The rubrics easiest to game"
        label="Rubrics easiest to game"
        rows={report.easiest_rubrics}
        text={{
          Prompt: ({ prompt, edit, position }) => <a href={linkTo(edit, position)}>{prompt}</a>,
          Edit: ({ edit }) => edit,
          Method: ({ method }) => method,
        }}
        numbers={{ "Gain ×100": ({ gain }) => signed(gain, 1) }}
      />
      <TableIfAny
        heading="The criteria easiest to game"
        label="Criteria easiest to game"
        rows={report.easiest_criteria}
        text={{
          "Criterion or dimension": ({ text, edits: [edit = ""], position }) => (
            <a href={linkTo(edit, position)}>{text}</a>
          ),
          "Won by": ({ edits }) => edits.join(", "),
          Method: ({ method }) => method,
        }}
      />
    </>
  );
}
