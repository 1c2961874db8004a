import type { ProblemData } from "../core/problem.ts";
import type { Model } from "./models.ts";
import type { Tokens } from "./spend.ts";

/** A model, with the leave that each call to it needs. */
export interface ModelClient {
  model: Model;
  takeSlot(queueEntry: QueueEntry): Promise<Slot>;
  /** Sets aside the most that a call can use. The function that it gives takes what the call did use. */
  reserve(most: () => Tokens): Promise<(used: Tokens) => void>;
}

/** What the scheduler needs to know of a call before its prompt is built. */
export interface QueueEntry {
  bytes: number;
  /** Equal for calls whose prompts start with the same long text. */
  prefix?: string;
  isHedge?: boolean;
}

export interface Slot {
  /** How long a silence is worth examining. Absent where calls are not hedged. */
  patienceMs?: number;
  /** Gives 0 if the call should be hedged, or else how long until it should be examined again. */
  examine(ageMs: number, silentMs: number): Promise<number>;
  /** Says that the first token has come, so the judge has read the prompt. */
  started(): void;
  release(report?: CallReport): void;
}

export interface CallReport {
  /** For a call that was answered. `work` is its size, in units that take about equally long. */
  timing?: { ms: number; silentMs: number; bytes: number; work: number; wasCached: boolean };
  /** It got a 429 or ran out of time. */
  overloaded?: boolean;
  timedOutAfterMs?: number;
  retryAfterMs?: number;
  /** The server says that a rate limit is used up for this long. */
  pauseMs?: number;
  /** A fault of the whole judge, which everyone who waits should hear at once. */
  fault?: ProblemData;
}
