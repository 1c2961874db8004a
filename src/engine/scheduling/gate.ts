import type { Packed } from "../../core/problem.ts";
import type { CallReport } from "../../llm/client.ts";
import type { Suspect } from "./stragglers.ts";

/** A holder that dies gives its slots back after this long. A live one renews them three times as often. */
export const leaseMs = 30_000;
export type Priority = "reward" | "background";

export interface Demand {
  /** One for each waiting call, lowest first. The lowest over all callers is served first. */
  ranks: number[];
  priority: Priority;
  cap?: number;
}

/** What the gate has learnt of the judge. */
export interface Advice {
  patienceMs: number;
  /** Whether it pays to hold calls back until their shared prefix is cached. */
  primes: boolean;
}

export interface Grant {
  leases: string[];
  advice: Advice;
}

export type LeaseReport = [lease: string, report: CallReport];

/** Leases the slots of one judge. */
export interface Gate {
  /** Waits until at least one of the calls has a slot. */
  acquire(demand: Demand): Promise<Packed<Grant>>;
  release(reports: LeaseReport[]): Promise<void>;
  /** Renewing an unknown lease restores it, which is how a restarted gate learns what is in flight. */
  renew(leases: string[]): Promise<void>;
  examine(suspect: Suspect): Promise<number>;
}

export interface GateStatus {
  limit: number;
  in_flight: number;
  waiting: number;
}
