import { DurableObject } from "cloudflare:workers";
import { batchedWrite } from "../batched.ts";
import { generatorOf } from "../config.ts";
import { openDatabase } from "../db/database.ts";
import {
  closeJob,
  findJob,
  findPending,
  type JobRecord,
  type RowOutcome,
  recordOutcomes,
  reopenJob,
} from "../db/jobs.ts";
import { findRun } from "../db/runs.ts";
import type { Env } from "../env.ts";
import { describeError, log } from "../log.ts";
import { Problem, type ProblemData } from "../problem.ts";
import { startingLimit } from "../scheduling/concurrency-limit.ts";
import { settleAll } from "../settle-all.ts";
import { runNameOf } from "./shapes.ts";
import { workOn } from "./work.ts";

/** One alarm's share of the rows. It stays inside an invocation's 1,000 D1 queries. */
const rowsPerAlarm = 400;
/** With the deadline of a row that starts last, this stays inside an alarm's 15 minutes. */
const alarmMs = 600_000;
/** This many unanswered rows in a row mean that the generator is down, and the rest would fail too. */
const outageRows = 20;

/** One for each job: works through a set a slice at a time. An alarm survives a crash, and may fire twice. */
export class Job extends DurableObject<Env> {
  readonly #db = openDatabase(this.env);
  /** Aborted to stop the slice under way from starting more rows. */
  #slice = new AbortController();
  #working: Promise<unknown> = Promise.resolve();

  async start(job: JobRecord): Promise<void> {
    // Rows in flight from before a cancel must be counted before the rest are.
    await this.#working;
    this.ctx.storage.kv.put("id", job.id);
    this.ctx.storage.kv.put("cursor", -1);
    // An alarm that is sure to come later, in case we die between the next two steps.
    await this.ctx.storage.setAlarm(Date.now() + 10_000);
    await reopenJob(this.#db, job);
    await this.ctx.storage.setAlarm(Date.now());
  }

  async cancel(id: string): Promise<void> {
    await closeJob(this.#db, id, "cancelled");
    this.#slice.abort();
  }

  override async alarm(): Promise<void> {
    this.#slice = new AbortController();
    const waitMs = this.#advance().catch((error) => {
      // Cloudflare retries a failed alarm only six times, and a job must outlast a longer outage of D1.
      log("job_interrupted", { error: describeError(error) });
      return 5000;
    });
    this.#working = waitMs;
    const wait = await waitMs;
    if (wait !== undefined) await this.ctx.storage.setAlarm(Date.now() + wait);
  }

  /** Gives how long to wait before the next slice, or undefined if there is none. */
  async #advance(): Promise<number | undefined> {
    const { kv } = this.ctx.storage;
    const job = await findJob(this.#db, kv.get<string>("id") ?? "");
    if (job?.status !== "running") return undefined;
    const cursor = kv.get<number>("cursor") ?? -1;
    const rows = await findPending(this.#db, job, cursor, rowsPerAlarm);
    if (rows.length === 0 && cursor < 0) {
      await closeJob(this.#db, job.id, "done");
      return undefined;
    }
    const fault = await this.#workThrough(job, rows);
    if (fault) await closeJob(this.#db, job.id, "stopped", fault);
    // At the end it goes round again, for rows that were left unfinished.
    kv.put("cursor", rows.at(-1)?.position ?? -1);
    return fault ? undefined : 0;
  }

  async #workThrough(job: JobRecord, rows: Awaited<ReturnType<typeof findPending>>): Promise<ProblemData | undefined> {
    const slice = this.#slice;
    const run = runNameOf(job.id);
    const payer = { keyId: job.key_id, run, budget: (await findRun(this.#db, run))?.budget };
    const record = batchedWrite<RowOutcome>((outcomes) => recordOutcomes(this.#db, job, outcomes));
    const ends = Date.now() + alarmMs;
    const queue = rows.values();
    let fault: ProblemData | undefined;
    let unanswered = 0;

    const worker = async () => {
      for (const row of queue) {
        if (slice.signal.aborted || fault || Date.now() > ends) return;
        try {
          const outcome = await workOn(this.env, job.task, row, payer);
          await record(outcome);
          unanswered = outcome.failure?.code === "generator_unavailable" ? unanswered + 1 : 0;
          if (unanswered >= outageRows) fault ??= outcome.failure;
        } catch (error) {
          if (!(error instanceof Problem)) throw error;
          if (error.code !== "deadline_exceeded") fault ??= error.data;
        }
      }
    };
    const workers = Array.from(
      { length: Math.min(rows.length, generatorOf(this.env).concurrency ?? startingLimit) },
      worker,
    );
    await settleAll(workers);
    return fault;
  }
}
