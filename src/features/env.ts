import type { JudgeGate } from "../engine/scheduling/judge-queue.ts";
import type { Job } from "../objects/job.ts";
import type { RolloutGroup } from "../objects/rollout-group.ts";
import type { Run } from "../objects/run.ts";

/** The Worker's bindings. config.ts reads the settings that come beside them. */
export interface Env {
  DB: D1Database;
  ROLLOUT_GROUP: DurableObjectNamespace<RolloutGroup>;
  JUDGE_GATE: DurableObjectNamespace<JudgeGate>;
  RUN: DurableObjectNamespace<Run>;
  JOB: DurableObjectNamespace<Job>;
  RUBRICATE_ADMIN_KEY?: string;
  LOG_REQUESTS?: string;
  /** Bound by the local runtime only. */
  EMBEDDED_JUDGE?: Fetcher;
  EMBEDDED_MODEL?: string;
  /** Where all objects share one thread and no limit on connections, one for all prompts makes the fewest trips to D1. */
  ONE_PROCESS?: boolean;
}
