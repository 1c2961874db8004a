import { settleAll } from "../../core/async/settle-all.ts";
import { describeError, isStorageFault, log } from "../../core/log.ts";
import type { ProblemData } from "../../core/problem.ts";
import { Problem } from "../../core/problem.ts";
import type { Database } from "../../store/database.ts";
import { payerOf } from "./spending.ts";
import type { PendingRow, Workload } from "./workload.ts";
import { isOutage } from "./workload.ts";

/** A slice starts rows for this long, and waits for them until shortly before an alarm's 15 minutes are up. */
const startingMs = 300_000;
const sliceMs = 840_000;
/** After this many slices in which no row ended, a model is hanging. */
const mostIdleSlices = 4;
/** This many unanswered rows in a row mean that a model is down, and the rest would fail too. */
const outageRows = 20;

/** Works through the rows of a job or an audit a slice at a time. An alarm survives a crash, and may fire twice. */
export class JobRunner {
  /** Aborted to stop the slice under way from starting more rows. */
  #slice = new AbortController();
  #working: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly storage: DurableObjectStorage,
    private readonly db: Database,
    private readonly workloadOf: (id: string) => Promise<Workload | undefined>,
  ) {}

  async start(id: string): Promise<void> {
    // Rows in flight from before a cancel must be counted before the rest are.
    await this.#working;
    this.storage.kv.put("id", id);
    this.storage.kv.put("cursor", -1);
    this.storage.kv.put("idle", 0);
    // An alarm that is sure to come later, in case we die between the next two steps.
    await this.storage.setAlarm(Date.now() + 10_000);
    await (await this.workloadOf(id))?.reopen();
    await this.storage.setAlarm(Date.now());
  }

  async cancel(id: string): Promise<void> {
    await (await this.workloadOf(id))?.close("cancelled");
    this.#slice.abort();
  }

  async runSlice(): Promise<void> {
    this.#slice = new AbortController();
    const waitMs = this.#advance().catch((error) => {
      // Cloudflare retries a failed alarm only six times, and a job must outlast a longer outage of D1.
      log("job_interrupted", { error: describeError(error) });
      if (isStorageFault(error)) this.storage.kv.put("idle", 0);
      return 5000;
    });
    this.#working = waitMs;
    const wait = await waitMs;
    if (wait !== undefined) await this.storage.setAlarm(Date.now() + wait);
  }

  /** Gives how long to wait before the next slice, or undefined if there is none. */
  async #advance(): Promise<number | undefined> {
    const { kv } = this.storage;
    const workload = await this.workloadOf(kv.get<string>("id") ?? "");
    if (!workload?.isRunning) return undefined;
    const cursor = kv.get<number>("cursor") ?? -1;
    const rows = await workload.pending(cursor);
    if (rows.length === 0 && cursor < 0) {
      await workload.close("done");
      return undefined;
    }
    const fault = await this.#workThrough(workload, rows).catch((error) => {
      if (error instanceof Problem) return error.data;
      throw error;
    });
    if (fault) await workload.close("stopped", fault);
    // At the end it goes round again, for rows that were left unfinished.
    kv.put("cursor", rows.at(-1)?.position ?? -1);
    return fault ? undefined : 0;
  }

  async #workThrough(workload: Workload, rows: PendingRow[]): Promise<ProblemData | undefined> {
    const { kv } = this.storage;
    const idle = kv.get<number>("idle") ?? 0;
    if (idle >= mostIdleSlices) {
      const detail = `No row ended in ${mostIdleSlices} tries. Check the judge with \`rubricate doctor\`, and the service's log.`;
      return { code: "deadline_exceeded", detail };
    }
    if (rows.length > 0) kv.put("idle", idle + 1);
    const slice = this.#slice;
    const payer = await payerOf(this.db, workload);
    const began = Date.now();
    const queue = rows.values();
    let fault: ProblemData | undefined;
    let unanswered = 0;

    const worker = async () => {
      for (const row of queue) {
        if (slice.signal.aborted || fault || Date.now() > began + startingMs) return;
        try {
          const failure = await row.work({ payer, priority: "background", deadline: began + sliceMs });
          kv.put("idle", 0);
          unanswered = isOutage(failure) ? unanswered + 1 : 0;
          if (unanswered >= outageRows) fault ??= failure;
        } catch (error) {
          if (!(error instanceof Problem)) throw error;
          if (error.code !== "deadline_exceeded") fault ??= error.data;
        }
      }
    };
    await settleAll(Array.from({ length: Math.min(rows.length, workload.rowsAtOnce()) }, worker));
    return fault;
  }
}
