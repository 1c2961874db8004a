import type { AuditedAnswer, TaskOf } from "../../core/audits/audit.ts";
import type { ReportOf } from "../../core/audits/reports.ts";
import type { Path } from "../../core/problem.ts";
import type { Checklist } from "../../core/rubric/rubric.ts";
import type { MethodName } from "../../core/scoring/methods.ts";
import type { Message } from "../../core/transcript/conversation.ts";
import type { Desk } from "./row-scorer.ts";

/** A row as it is stored. Its answers are without thinking or template tokens. */
export interface RowInput {
  prompt: Message[];
  answers: string[];
  reference?: string;
  tags: string[];
  /** The user's own edits: for each name, a text or null for each answer. */
  edited?: Record<string, (string | null)[]>;
  labels?: (boolean | null)[][];
  held_out?: Checklist;
}

/** What a report needs of one row. It is small, since all of an audit's are read at once. */
export interface Finding<Found> {
  position: number;
  id: string | null;
  rubric_id: string | null;
  /** Equal for rows that have the same prompt. */
  promptKey: string;
  found: Found;
}

/** One kind of audit: what it does with a row, and what it makes of them all. */
export interface Kind<Name, Found> {
  /** The methods that it scores by, which each row must suit. */
  methods(task: TaskOf<Name>): MethodName[];
  /** Throws a Problem for a row that lacks what else it needs. */
  check?(row: RowInput, task: TaskOf<Name>, rubric: { criteria?: number; dimensions?: number }, at: Path): void;
  examine(desk: Desk, task: TaskOf<Name>): Promise<{ found: Found; answers: AuditedAnswer[] }>;
  report(findings: Finding<Found>[], task: TaskOf<Name>): ReportOf<Name>;
}
