import { setTimeout as sleep } from "node:timers/promises";
import type { Reply } from "../../client/index.ts";
import { describeUsage, plain, progressBar } from "../terminal/output.ts";
import type { Service } from "./connect.ts";

type Progress = Reply<"getJob"> | Omit<Reply<"getAudit">, "report">;

export function checkDetach({ detach }: { detach?: boolean }, { isTemporary }: Service): void {
  if (detach && isTemporary) throw new Error("--detach needs a running service. Start one with `rubricate serve`.");
}

/**
 * Shows a job's progress until it ends, and sets the exit code. Stopping this command does not stop the job: a service
 * started only for the command takes it up again next time.
 */
export async function untilEnded<Job extends Progress>(
  started: Job,
  command: string,
  read: () => Promise<Job>,
): Promise<Job> {
  let job = started;
  console.error(`Following ${job.id}. To come back to it: rubricate ${command} watch ${job.id}`);
  const bar = progressBar("{value}/{total} rows");
  bar.start(job.total, job.done + job.failed);
  try {
    for (let waitMs = 50; job.status === "running"; waitMs = Math.min(1000, 1.3 * waitMs)) {
      await sleep(waitMs);
      job = await read();
      bar.update(job.done + job.failed);
    }
  } finally {
    bar.stop();
  }
  if (job.status !== "done" || job.failed > 0) process.exitCode = 1;
  return job;
}

export function describeOutcome(job: Progress, command: string, mostFailures?: number): string {
  const unfinished = job.status === "stopped" || job.status === "cancelled" || job.failed > 0;
  const lines = [
    ...job.failures.slice(0, mostFailures).map(({ position, detail }) => `row ${position + 1}: ${detail}`),
    `${job.id} is ${job.status}: ${job.done} of ${job.total} rows done, ${job.failed} failed. ${describeUsage(job.usage)}.`,
    ...(job.error ? [job.error.detail] : []),
    ...(unfinished ? [`To take up the rest: rubricate ${command} retry ${job.id}`] : []),
  ];
  return plain(lines.join("\n"));
}
