import { DurableObject } from "cloudflare:workers";
import type { Packed } from "../../core/problem.ts";
import { sum } from "../../core/scoring/formulas.ts";
import type { Env } from "../../features/env.ts";
import type { CallNews } from "../../llm/client.ts";
import { ConcurrencyLimit, highestLimit, type LimitMemory } from "./concurrency-limit.ts";
import { Stragglers, type Suspect } from "./stragglers.ts";

/** A holder that dies gives its slots back after this long. A live one renews them three times as often. */
export const leaseMs = 30_000;
/** For this long after a reward call, background work keeps to a quarter of the slots: its calls are slow to end. */
const trainingMs = 300_000;
/** With a judge quicker than this, waiting for a prefix to be cached costs more than it saves. */
const leastPrimingMs = 50;
const tickMs = 250;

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

interface Waiter {
  ranks: number[];
  leases: string[];
  resolve(grant: Packed<Grant>): void;
}

/** Kept in storage, since the object idles between a trainer's steps. */
interface Memory extends LimitMemory {
  cap?: number;
  primes: boolean;
}

/** One for each judge: shares its slots among all callers, in order of rank. */
export class JudgeGate extends DurableObject<Env> {
  readonly #expiries = new Map<string, number>();
  readonly #waiters: Record<Priority, Waiter[]> = { reward: [], background: [] };
  readonly #stragglers = new Stragglers();
  readonly #memory = this.ctx.storage.kv.get<Memory>("memory");
  #limit = new ConcurrencyLimit(this.#memory?.cap, this.#memory);
  #caches = this.#memory?.primes ?? false;
  /** When the latest calls were answered. */
  readonly #finishes: number[] = [];
  #lastReward = 0;
  #pausedUntil = 0;
  #timer?: ReturnType<typeof setTimeout>;

  /** Waits until at least one of the calls has a slot. */
  acquire({ ranks, priority, cap }: Demand): Promise<Packed<Grant>> {
    if (cap !== this.#limit.cap) this.#limit = new ConcurrencyLimit(cap);
    if (priority === "reward") this.#lastReward = Date.now();
    return new Promise((resolve) => {
      this.#waiters[priority].push({ ranks, leases: [], resolve });
      this.#grant();
    });
  }

  release(reports: [lease: string, news: CallNews][]): void {
    const now = Date.now();
    for (const [lease, { timing, overloaded, timedOutAfterMs, retryAfterMs = 0, pauseMs = 0, fault }] of reports) {
      if (timing) {
        this.#limit.finished(timing.ms, timing.work, this.#isWaitedFor());
        if (lease.startsWith("reward")) this.#stragglers.finished(timing, now);
        this.#caches ||= timing.wasCached;
        if (this.#finishes.push(now) > 2 * highestLimit) this.#finishes.shift();
      }
      const served = timedOutAfterMs && this.#finishes.filter((time) => time > now - timedOutAfterMs).length;
      // A stray 429 delays its own call alone.
      const waitMs = overloaded && this.#limit.overloaded(this.#expiries.size, served) ? retryAfterMs : 0;
      this.#pausedUntil = Math.max(this.#pausedUntil, now + Math.max(waitMs, pauseMs));
      if (fault)
        for (const { resolve } of Object.values(this.#waiters).flatMap((queue) => queue.splice(0)))
          resolve({ problem: fault });
      this.#expiries.delete(lease);
    }
    this.#grant();
  }

  /** Renewing an unknown lease restores it, which is how a restarted gate learns what is in flight. */
  renew(leases: string[]): void {
    for (const lease of leases) this.#expiries.set(lease, Date.now() + leaseMs);
    this.#grant();
  }

  examine(suspect: Suspect): number {
    return this.#stragglers.examine(suspect, Date.now());
  }

  status(): { limit: number; in_flight: number; waiting: number } {
    const waiting = sum(Object.values(this.#waiters).flatMap((queue) => queue.map(({ ranks }) => ranks.length)));
    return { limit: this.#limit.value, in_flight: this.#expiries.size, waiting };
  }

  #isWaitedFor(): boolean {
    return this.#waiters.reward.length + this.#waiters.background.length > 0;
  }

  #advice(): Advice {
    const { patienceMs, usualSilenceMs = leastPrimingMs } = this.#stragglers;
    return { patienceMs, primes: this.#caches && usualSilenceMs >= leastPrimingMs };
  }

  #grant(): void {
    const limit = Date.now() < this.#pausedUntil ? 0 : this.#limit.value;
    this.#serve("reward", limit - this.#expiries.size);
    if (this.#waiters.background.length > 0) {
      const share = Date.now() - this.#lastReward < trainingMs ? Math.ceil(limit / 4) : limit;
      const held = [...this.#expiries.keys()].filter((lease) => lease.startsWith("background")).length;
      this.#serve("background", Math.min(share - held, limit - this.#expiries.size));
    }
    if (this.#expiries.size === 0) this.#limit.rested();
    // A pending timer also keeps this object, and with it the leases, in memory.
    if (this.#expiries.size > 0 || this.#isWaitedFor()) this.#timer ??= setTimeout(() => this.#tick(), tickMs);
  }

  #serve(priority: Priority, slots: number): void {
    const waiters = this.#waiters[priority];
    const nextRank = ({ ranks, leases }: Waiter) => ranks[leases.length] ?? Number.POSITIVE_INFINITY;
    for (let free = slots; free > 0 && waiters.length > 0; free--) {
      const first = waiters.reduce((best, each) => (nextRank(each) < nextRank(best) ? each : best));
      if (first.leases.length === first.ranks.length) break;
      const lease = `${priority} ${crypto.randomUUID()}`;
      first.leases.push(lease);
      this.#expiries.set(lease, Date.now() + leaseMs);
    }
    this.#waiters[priority] = waiters.filter(({ leases }) => leases.length === 0);
    for (const { leases, resolve } of waiters)
      if (leases.length > 0) resolve({ value: { leases, advice: this.#advice() } });
  }

  #tick(): void {
    this.#timer = undefined;
    for (const [lease, expiry] of this.#expiries) if (expiry < Date.now()) this.#expiries.delete(lease);
    this.#grant();
    if (this.#timer) return;
    this.ctx.storage.kv.put<Memory>("memory", {
      ...this.#limit.memory,
      cap: this.#limit.cap,
      primes: this.#advice().primes,
    });
  }
}
