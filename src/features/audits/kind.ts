import type { AuditedAnswer, Finding, RowInput, TaskOf } from "../../core/audits/audit.ts";
import type { ReportOf } from "../../core/audits/reports.ts";
import type { Path } from "../../core/problem.ts";
import type { MethodName } from "../../core/scoring/methods.ts";
import type { RowScorer } from "./row-scorer.ts";

/** One kind of audit: what it does with a row, and what it makes of them all. */
export interface Kind<Name, Found> {
  /** The methods that it scores by, which each row must suit. */
  methods(task: TaskOf<Name>): MethodName[];
  /** Throws a Problem for a row that lacks what else it needs. */
  check?(row: RowInput, task: TaskOf<Name>, rubric: { criteria?: number; dimensions?: number }, at: Path): void;
  examine(scorer: RowScorer, task: TaskOf<Name>): Promise<{ found: Found; answers: AuditedAnswer[] }>;
  report(findings: Finding<Found>[], task: TaskOf<Name>): ReportOf<Name>;
}
