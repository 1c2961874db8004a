import type { Packed } from "../core/problem.ts";
import type { RewardSettings } from "../core/rewards/request.ts";
import type { Budget } from "../core/runs/run.ts";
import type { Usage } from "../core/usage.ts";
import type { Priority } from "./scheduling/gate.ts";

export interface Payer {
  keyId: string;
  run?: string;
  /** Where the run has one, each call must be reserved first. */
  budget?: Budget | null;
}

/** Who pays for model calls, and how soon they are wanted. */
export interface CallContext {
  payer: Payer;
  priority: Priority;
  /** In milliseconds since 1970. */
  deadline: number;
  /** Stores no prompt, rubric or verdict, only what was spent. Nothing is then shared with other callers either. */
  keepsNothing?: boolean;
}

export interface ScoringContext extends CallContext {
  settings: RewardSettings;
  scorer: string;
  /** Whether dimensions that the caller supplies may become a rubric's default, for everyone. */
  mayWrite: boolean;
  /** Draws are numbered from here. A later number asks the same question afresh, past the stored verdicts. */
  firstDraw: number;
  /** The run that counts failures, and the number there of this group's first response. */
  window?: { name: string; firstNumber: number };
}

export interface WithUsage<T> {
  value: T;
  usage: Usage;
  /** Set when the store would not take something. The value is still sound. */
  storageFailed: boolean;
}

export type Paid<T> = Promise<Packed<WithUsage<T>>>;
