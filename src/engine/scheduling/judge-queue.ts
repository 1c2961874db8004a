import type { KeyValue } from "../../core/key-value.ts";
import type { Packed } from "../../core/problem.ts";
import { sum } from "../../core/scoring/formulas.ts";
import { ConcurrencyLimit, highestLimit, type LimitMemory } from "./concurrency-limit.ts";
import type { Advice, Demand, Gate, GateStatus, Grant, LeaseReport, Priority } from "./gate.ts";
import { leaseMs } from "./gate.ts";
import { Stragglers, type Suspect } from "./stragglers.ts";

/** For this long after a reward call, background work keeps to a quarter of the slots: its calls are slow to end. */
const trainingMs = 300_000;
/** With a judge quicker than this, waiting for a prefix to be cached costs more than it saves. */
const leastPrimingMs = 50;
const tickMs = 250;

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
export class JudgeQueue implements Gate {
  readonly #expiries = new Map<string, number>();
  readonly #waiters: Record<Priority, Waiter[]> = { reward: [], background: [] };
  readonly #stragglers = new Stragglers();
  #limit: ConcurrencyLimit;
  #caches: boolean;
  /** When the latest calls were answered. */
  readonly #finishes: number[] = [];
  #lastReward = 0;
  #pausedUntil = 0;
  #timer?: ReturnType<typeof setTimeout>;

  constructor(private readonly kv: KeyValue) {
    const memory = kv.get<Memory>("memory");
    this.#limit = new ConcurrencyLimit(memory?.cap, memory);
    this.#caches = memory?.primes ?? false;
  }

  acquire({ ranks, priority, cap }: Demand): Promise<Packed<Grant>> {
    if (cap !== this.#limit.cap) this.#limit = new ConcurrencyLimit(cap);
    if (priority === "reward") this.#lastReward = Date.now();
    return new Promise((resolve) => {
      this.#waiters[priority].push({ ranks, leases: [], resolve });
      this.#grant();
    });
  }

  async release(reports: LeaseReport[]): Promise<void> {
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

  async renew(leases: string[]): Promise<void> {
    for (const lease of leases) this.#expiries.set(lease, Date.now() + leaseMs);
    this.#grant();
  }

  async examine(suspect: Suspect): Promise<number> {
    return this.#stragglers.examine(suspect, Date.now());
  }

  status(): GateStatus {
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
    this.kv.put<Memory>("memory", {
      ...this.#limit.memory,
      cap: this.#limit.cap,
      primes: this.#advice().primes,
    });
  }
}
