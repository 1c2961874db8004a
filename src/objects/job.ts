import { DurableObject } from "cloudflare:workers";
import { auditWorkload } from "../features/audits/workload.ts";
import type { Env, JobApi } from "../features/env.ts";
import { JobRunner } from "../features/jobs/runner.ts";
import { setWorkload } from "../features/jobs/set-workload.ts";
import { openDatabase } from "../store/database.ts";

/** One for each job or audit: hosts its runner. */
export class Job extends DurableObject<Env> implements JobApi {
  readonly #runner = new JobRunner(this.ctx.storage, openDatabase(this.env), (id) =>
    (id.startsWith("au_") ? auditWorkload : setWorkload)(this.env, id),
  );

  start(id: string): Promise<void> {
    return this.#runner.start(id);
  }

  cancel(id: string): Promise<void> {
    return this.#runner.cancel(id);
  }

  override alarm(): Promise<void> {
    return this.#runner.runSlice();
  }
}
