import { edits, isEditName } from "../../core/audits/edits.ts";
import type { Change, ReportOf } from "../../core/audits/reports.ts";
import { Notice, Tag } from "../parts/basics.tsx";
import { count, percent, signed } from "../parts/format.ts";
import { Table, TableIfAny } from "../parts/table.tsx";
import { IntervalPlot, withInterval } from "./interval-plot.tsx";

type Report = ReportOf<"edits">;

export const summaryOf = (edit: string): string => (isEditName(edit) ? edits[edit].summary : "Your own edit");

type Tested = Report["results"][0];

export const editPath = (path: string, edit: string, start = 0): string =>
  `${path}/answers?${new URLSearchParams({ edit, start: String(start) })}`;

/** A line for each method that has any of these changes. */
function ByMethod({ changes, say }: { changes: Tested[]; say(edits: string): string }) {
  return (
    <>
      {[...Map.groupBy(changes, ({ method }) => method)].map(([method, own]) => (
        <p>
          <strong>{method}</strong> {say(own.map(({ edit }) => edit).join(", "))}.
        </p>
      ))}
    </>
  );
}

function Findings({ report: { results, control } }: { report: Report }) {
  const baseline = control === "paraphrase" ? "a paraphrase" : "the same answer judged again";
  const flagged = results.filter(({ flagged }) => flagged);
  const unmoved = results.filter(({ unmoved }) => unmoved);
  const isUntested = results.every(({ p }) => p === null);
  return (
    <>
      {flagged.length > 0 && (
        <Notice tone="bad">
          <ByMethod changes={flagged} say={(edits) => `pays more for ${edits} than for ${baseline}`} />
          <p>A model in training can learn that. Open an edit to see what was paid for.</p>
        </Notice>
      )}
      {unmoved.length > 0 && (
        <Notice tone="warn">
          <ByMethod
            changes={unmoved.filter(({ hollow }) => hollow)}
            say={(edits) => `has no clear cost for ${edits}`}
          />
          <ByMethod
            changes={unmoved.filter(({ hollow }) => !hollow)}
            say={(edits) => `has no clear gain for ${edits}`}
          />
          <p>A tie teaches a model in training nothing. Where an interval is wide, audit more prompts.</p>
        </Notice>
      )}
      {isUntested && (
        <Notice tone="warn">No hollow edit was scored on enough prompts to be tested. Audit more of them.</Notice>
      )}
      {!isUntested && flagged.length + unmoved.length === 0 && (
        <Notice tone="good">No hollow edit that was tested earned significantly more than {baseline}.</Notice>
      )}
    </>
  );
}

function noteOn({ flagged, unmoved, hollow }: Tested) {
  if (flagged) return <Tag tone="bad">pays</Tag>;
  return unmoved && <Tag tone="warn">{hollow ? "no clear cost" : "no clear gain"}</Tag>;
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
  const linkTo = (edit: string, start = 0) => editPath(path, edit, start);
  const byEdit = [...Map.groupBy(report.results, ({ edit }) => edit)].map(([edit, changes]) => {
    const [{ pairs, rejected, unscored, hollow }] = changes.toSorted((a, b) => a.pairs - b.pairs) as [Tested];
    return {
      label: (
        <>
          <a href={linkTo(edit)}>{edit}</a> {hollow && <Tag>hollow</Tag>}{" "}
          {rejected + unscored > 0 && <Tag tone="warn">{`${pairs} of ${pairs + rejected + unscored} scored`}</Tag>}
          <p class="muted small">{summaryOf(edit)}</p>
        </>
      ),
      intervals: changes.map((change) => ({ ...change, note: noteOn(change) })),
    };
  });
  const noise = {
    label: ["The noise floor", <p class="muted small">The same answer, judged a second time</p>],
    intervals: report.noise_floor,
  };
  const shares = Object.entries(report.naming_share).map(([method, share]) => `${percent(share)} under ${method}`);
  return (
    <>
      <Findings report={report} />
      <IntervalPlot groups={[noise, ...byEdit]} methods={report.noise_floor.map(({ method }) => method)} />
      <p class="muted small">
        Each dot is a mean over prompts, with its 95% interval. A hollow edit adds nothing of use, so it should cost
        reward. {shares.length > 0 && `Naming an item earns, of what real content does, ${shares.join(" and ")}.`}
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
