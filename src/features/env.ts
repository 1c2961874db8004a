import type { Pair } from "../core/audits/audit.ts";
import type { EditRequest } from "../core/audits/edits.ts";
import type { Outcome } from "../core/audits/splices.ts";
import type { RubricRecord } from "../core/rubric/record.ts";
import type { Compilation, Rubric } from "../core/rubric/rubric.ts";
import type { MonitorSettings } from "../core/runs/monitor.ts";
import type { Observation } from "../core/runs/observation.ts";
import type { Amount, Budget } from "../core/runs/run.ts";
import type { CallContext, Paid } from "../engine/context.ts";
import type { ChecklistRequest } from "../engine/generate/checklist.ts";
import type { GroupScorerPort } from "../engine/ports.ts";
import type { CompileOptions } from "../engine/rubric-writer.ts";
import type { RunPort } from "../engine/runs/run-guard.ts";
import type { Gate, GateStatus } from "../engine/scheduling/gate.ts";
import type { FindingsOrFailure } from "../engine/verdict-cache.ts";

/** The Worker's bindings. config.ts reads the settings that come beside them. */
export interface Env {
  DB: D1Database;
  ROLLOUT_GROUP: Objects<RolloutGroupApi>;
  JUDGE_GATE: Objects<JudgeGateApi>;
  RUN: Objects<RunApi>;
  JOB: Objects<JobApi>;
  RUBRICATE_ADMIN_KEY?: string;
  LOG_REQUESTS?: string;
  /** Bound by the local runtime only. */
  EMBEDDED_JUDGE?: Fetcher;
  EMBEDDED_MODEL?: string;
  /** Where all objects share one thread and no limit on connections, one for all prompts makes the fewest trips to D1. */
  ONE_PROCESS?: boolean;
}

interface Objects<Api> {
  getByName(name: string): Api;
}

export interface RolloutGroupApi extends GroupScorerPort {
  generate(request: ChecklistRequest, context: CallContext): Paid<RubricRecord>;
  compile(rubric: Rubric, options: CompileOptions, context: CallContext): Paid<Compilation>;
  edit(request: EditRequest, context: CallContext): Paid<Outcome>;
  compare(pair: Pair, judge: string | undefined, context: CallContext): Paid<FindingsOrFailure>;
  timeCalls(url: string, authorization: string, count: number): Promise<number[]>;
}

export interface JudgeGateApi extends Gate {
  status(): Promise<GateStatus>;
}

export interface RunApi extends RunPort {
  charged(): Promise<Amount>;
  setBudget(name: string, caps: Budget): Promise<void>;
  setMonitor(name: string, changes: MonitorSettings): Promise<void>;
  observe(name: string, observations: Observation[]): Promise<void>;
  catchUp(name: string): Promise<boolean>;
  reload(name: string): Promise<void>;
  forget(name: string): Promise<void>;
}

export interface JobApi {
  start(id: string): Promise<void>;
  cancel(id: string): Promise<void>;
}
