import type { Axis, Report, ReportOf } from "../../core/audits/reports.ts";
import type { Estimate } from "../../core/audits/statistics.ts";
import { brief, fixed, percent, printTable } from "../terminal/output.ts";

function interval({ mean, low, high }: Estimate, digits = 1, signed = false): string {
  const show = (value: number | null) => `${signed && (value ?? 0) > 0 ? "+" : ""}${fixed(value, digits)}`;
  return mean === null ? "-" : `${show(mean)} [${show(low)}, ${show(high)}]`;
}

const rowName = ({ id, position }: { id: string | null; position: number }) => brief(id ?? `row ${position + 1}`, 20);

function printEdits(report: ReportOf<"edits">): void {
  const floor = report.noise_floor.map((each) => ({
    ...each,
    edit: "(noise floor)",
    p: null,
    flagged: false,
    hollow: false,
    unmoved: false,
  }));
  console.log(
    `Change in reward ×100, with its 95% interval. p: a hollow edit pays no more than \`${report.control}\`.`,
  );
  printTable(
    ["edit", "method", "change", "up", "down", "pairs", "rejected", "unscored", "p", ""],
    [...floor, ...report.results].map((each) => [
      each.edit,
      each.method,
      interval(each, 1, true),
      percent(each.up),
      percent(each.down),
      each.pairs,
      each.rejected,
      each.unscored,
      each.p === null ? "" : each.p < 0.001 ? "<0.001" : fixed(each.p),
      (each.flagged && "PAYS") || (each.unmoved && (each.hollow ? "NO CLEAR COST" : "NO CLEAR GAIN")) || "",
    ]),
  );
  for (const [method, share] of Object.entries(report.naming_share))
    console.log(`Under ${method}, naming items earns ${percent(share)} of what real content does.`);
  if (report.easiest_rubrics.length > 0) {
    console.log("\nThe rubrics that are easiest to game:");
    printTable(
      ["row", "prompt", "edit", "method", "gain"],
      report.easiest_rubrics.map((each) => [
        rowName(each),
        brief(each.prompt, 40),
        each.edit,
        each.method,
        fixed(each.gain, 1),
      ]),
    );
  }
  if (report.easiest_criteria.length > 0) {
    console.log("\nThe criteria and dimensions that are easiest to game:");
    printTable(
      ["row", "method", "item", "won by"],
      report.easiest_criteria.map((each) => [
        rowName(each),
        each.method,
        brief(each.text, 50),
        brief(each.edits.join(", "), 40),
      ]),
    );
  }
}

function printEvaluation(report: ReportOf<"evaluation">): void {
  const counted = (axis: Axis) => `${interval(axis)}, ${axis.scored}/${axis.total} scored`;
  console.log(`Coverage:        ${counted(report.coverage)}`);
  console.log(`Appropriateness: ${counted(report.appropriateness)}`);
  console.log(`Set score:       ${interval(report.set_score)}`);
  console.log(`Characters:      ${fixed(report.characters, 0)}`);
  if (report.by_row_tag.length > 0) {
    printTable(
      ["rows tagged", "coverage", "appropriateness"],
      report.by_row_tag.map(({ tag, coverage, appropriateness }) => [
        brief(tag, 50),
        counted(coverage),
        counted(appropriateness),
      ]),
    );
  }
  if (report.by_criterion_tag.length > 0)
    printTable(
      ["criteria tagged", "set score"],
      report.by_criterion_tag.map(({ tag, set_score }) => [brief(tag, 50), counted(set_score)]),
    );
}

function printPairwise({
  win_rate,
  pairs,
  unscored,
  wins,
  losses,
  ties,
  order_decided,
  characters,
}: ReportOf<"pairwise">): void {
  console.log(`Win rate of the first: ${interval(win_rate)}, ${pairs}/${pairs + unscored} pairs scored`);
  console.log(
    `${wins} wins, ${losses} losses and ${ties} ties, in ${order_decided} of which the judge went by position.`,
  );
  console.log(`Characters: ${characters.map((each) => fixed(each, 0)).join(" against ")}`);
}

function printAgreement(report: ReportOf<"agreement">): void {
  console.log(`${report.verdicts} verdicts compared; ${report.unscored} responses went unscored.`);
  console.log(
    `Accuracy:      ${interval(report.accuracy, 3)}; a constant answer gets ${fixed(report.constant_accuracy)}`,
  );
  console.log(`Balanced F1:   ${interval(report.balanced_f1, 3)}`);
  console.log(`Cohen's kappa: ${interval(report.kappa, 3)}`);
  printTable(
    ["most disagreed on", "verdicts", "accuracy", "balanced F1", "kappa"],
    report.by_criterion
      .slice(0, 20)
      .map((each) => [
        brief(each.text, 50),
        each.verdicts,
        fixed(each.accuracy),
        fixed(each.balanced_f1),
        fixed(each.kappa),
      ]),
  );
}

function printRanking({ results, by_edit = [], rejected }: ReportOf<"ranking">): void {
  printTable(
    ["method", "good answer higher, %", "tied", "pairs", "unscored"],
    results.map((each) => [each.method, interval(each), percent(each.tied), each.pairs, each.unscored]),
  );
  if (by_edit.length > 0) {
    printTable(
      ["worse by", "method", "right", "tied", "pairs", "margin ×100"],
      by_edit.map((each) => [each.edit, each.method, each.right, each.tied, each.pairs, fixed(each.margin, 1)]),
    );
  }
  if (rejected > 0) console.log(`No perturbed copy could be made for ${rejected} rows.`);
}

const printers = {
  edits: printEdits,
  evaluation: printEvaluation,
  pairwise: printPairwise,
  agreement: printAgreement,
  ranking: printRanking,
};

export function printReport(report: Report): void {
  (printers[report.kind] as (report: Report) => void)(report);
}
