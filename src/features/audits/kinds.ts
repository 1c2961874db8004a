import type { AuditTask } from "../../core/audits/audit.ts";
import { agreement } from "./agreement.ts";
import { editAudit } from "./edit-audit.ts";
import { evaluation } from "./evaluation.ts";
import type { Kind } from "./kind.ts";
import { pairwise } from "./pairwise.ts";
import { ranking } from "./ranking.ts";

const kinds = { edits: editAudit, evaluation, pairwise, agreement, ranking };

export function kindOf({ kind }: AuditTask): Kind<AuditTask["kind"], unknown> {
  return kinds[kind] as Kind<AuditTask["kind"], unknown>;
}
