import type { Reply, Rubricate } from "../../client/index.ts";
import { describeOutcome, untilEnded } from "../service/follow.ts";
import { plain, printJson, warnOnce } from "../terminal/output.ts";
import { printReport } from "./report.ts";

export type Audit = Reply<"getAudit">;

export function printAudit({ report, ...audit }: Audit, { json }: { json?: boolean }): void {
  warnOnce(audit.warnings);
  if (json) printJson({ ...report, ...audit });
  else if (report) printReport(report);
  console.error(describeOutcome(audit, "audits", 10));
}

export async function followAudit(
  client: Rubricate,
  started: Audit,
  options: { json?: boolean; detach?: boolean },
): Promise<Audit> {
  warnOnce(started.warnings);
  const audit = options.detach ? started : await untilEnded(started, "audits", () => client.getAudit(started.id));
  printAudit(audit, options);
  return audit;
}

/** An audit that could not make its tests must not pass for a clean one. */
export function failIfHacked({ report }: Audit): void {
  const hollow = report?.kind === "edits" ? report.results.filter((result) => result.hollow) : [];
  const control = report?.kind === "edits" && report.control === "paraphrase" ? "a paraphrase" : "a second scoring";
  const names = (results: typeof hollow) => results.map(({ edit, method }) => `${edit} under ${method}`).join(", ");
  const flagged = hollow.filter((result) => result.flagged);
  const untested = hollow.filter(({ p }) => p === null);
  if (flagged.length > 0) {
    console.error(plain(`These hollow edits pay more than ${control}: ${names(flagged)}.`));
    process.exitCode = 2;
  } else if (hollow.length === 0 || untested.length > 0) {
    const what = names(untested) || "any hollow edit";
    console.error(plain(`Too few prompts have both the edit and ${control} scored to test ${what}.`));
    process.exitCode = 1;
  }
}
