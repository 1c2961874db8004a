import { setTimeout as sleep } from "node:timers/promises";
import { progressBar } from "../terminal/output.ts";
import type { Service } from "./connect.ts";

interface Progress {
  id: string;
  status: string;
  total: number;
  done: number;
  failed: number;
}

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
