import type { Child } from "hono/jsx";
import type { Axis, Report, ReportOf } from "../../core/audits/reports.ts";
import { Figures } from "../parts/basics.tsx";
import { count, counted, fixed, percent } from "../parts/format.ts";
import { Table, TableIfAny } from "../parts/table.tsx";
import { EditReport } from "./edit-report.tsx";
import { withInterval } from "./interval-plot.tsx";

export const kindNames: Record<Report["kind"], string> = {
  edits: "Edit audit",
  evaluation: "Evaluation",
  pairwise: "Blind comparison",
  agreement: "Judge agreement",
  ranking: "Ranking accuracy",
};

function axisFigure(axis: Axis): Child {
  const { scored, total } = axis;
  return [withInterval(axis), scored < total && <span class="muted range">{` (${scored} of ${total} scored)`}</span>];
}

function Evaluation({ report }: { report: ReportOf<"evaluation"> }) {
  return (
    <>
      <Figures
        of={{
          Coverage: axisFigure(report.coverage),
          Appropriateness: axisFigure(report.appropriateness),
          "Set score": withInterval(report.set_score),
          "Mean characters": fixed(report.characters, 0),
        }}
      />
      <p class="muted small">
        Scores are ×100, with 95% intervals over prompts. Coverage is the score on each prompt's own rubric, and
        appropriateness the score on held-out criteria. The set score is HealthBench's.
      </p>
      <TableIfAny
        label="Scores by the tags of rows"
        rows={report.by_row_tag}
        text={{ "Row's tag": ({ tag }) => tag }}
        numbers={{
          Prompts: ({ coverage }) => count(coverage.prompts),
          Coverage: ({ coverage }) => axisFigure(coverage),
          Appropriateness: ({ appropriateness }) => axisFigure(appropriateness),
        }}
      />
      <TableIfAny
        label="Scores by the tags of criteria"
        rows={report.by_criterion_tag}
        text={{ "Criterion's tag": ({ tag }) => tag }}
        numbers={{
          Prompts: ({ set_score }) => count(set_score.prompts),
          "Set score": ({ set_score }) => axisFigure(set_score),
        }}
      />
    </>
  );
}

function Pairwise({ report }: { report: ReportOf<"pairwise"> }) {
  const [first, second] = report.characters;
  return (
    <>
      <Figures
        of={{
          "Win rate of the first": withInterval(report.win_rate),
          Wins: count(report.wins),
          Losses: count(report.losses),
          Ties: count(report.ties),
          Unscored: count(report.unscored),
        }}
      />
      <p class="muted small">
        The judge read each pair in both orders, with no rubric. A tie counts half, and in {count(report.order_decided)}{" "}
        of them the judge chose the same position both times. The first responses average {fixed(first, 0)} characters,
        and the second {fixed(second, 0)}.
      </p>
    </>
  );
}

function Agreement({ report }: { report: ReportOf<"agreement"> }) {
  return (
    <>
      <Figures
        of={{
          "Balanced F1": withInterval(report.balanced_f1, fixed, 2),
          "Cohen's kappa": withInterval(report.kappa, fixed, 2),
          Accuracy: withInterval(report.accuracy, fixed, 2),
          "Accuracy of a constant": fixed(report.constant_accuracy),
        }}
      />
      <p class="muted small">
        Over {counted(report.verdicts, "verdict")}, with 95% intervals over prompts.{" "}
        {counted(report.unscored, "response")} went unscored. The criteria with the most disagreements come first.
      </p>
      <Table
        label="Agreement by criterion"
        rows={report.by_criterion}
        text={{ Criterion: ({ text }) => text }}
        numbers={{
          Verdicts: ({ verdicts }) => count(verdicts),
          Accuracy: ({ accuracy }) => fixed(accuracy),
          "Balanced F1": ({ balanced_f1 }) => fixed(balanced_f1),
          Kappa: ({ kappa }) => fixed(kappa),
        }}
      />
    </>
  );
}

function Ranking({ report }: { report: ReportOf<"ranking"> }) {
  return (
    <>
      <Table
        label="Ranking accuracy by method"
        rows={report.results}
        text={{ Method: ({ method }) => method }}
        numbers={{
          "Accuracy ×100": (result) => withInterval(result),
          Tied: ({ tied }) => percent(tied),
          Pairs: ({ pairs }) => count(pairs),
          Unscored: ({ unscored }) => count(unscored),
        }}
      />
      <p class="muted small">
        How often a good answer scored higher than its spoilt copy, with 95% intervals over prompts.{" "}
        {report.rejected > 0 && `No copy could be made for ${counted(report.rejected, "row")}.`}
      </p>
    </>
  );
}

export function ReportView({ report, path }: { report: Report; path: string }) {
  switch (report.kind) {
    case "edits":
      return <EditReport report={report} path={path} />;
    case "evaluation":
      return <Evaluation report={report} />;
    case "pairwise":
      return <Pairwise report={report} />;
    case "agreement":
      return <Agreement report={report} />;
    case "ranking":
      return <Ranking report={report} />;
  }
}
