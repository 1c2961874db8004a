import { DurableObject } from "cloudflare:workers";
import type { Env } from "../env.ts";
import type { Packed, ProblemData } from "../problem.ts";

/** A holder that dies gives its slots back after this long. A live one renews them three times as often. */
export const leaseMs = 30_000;
/** After a 429, the limit grows back at this pace. */
const doublingMs = 3000;

/** For this long after a reward call, background work keeps to a quarter of the slots: its calls are slow to end. */
const trainingMs = 300_000;

export type Priority = "reward" | "background";

export interface Report {
  released?: string[];
  renewed?: string[];
  /** How many of the released slots the judge answered with 429. */
  throttled?: number;
  /** A fault of the whole judge, which everyone who waits should hear at once. */
  fault?: ProblemData;
}

interface Waiter {
  wanted: number;
  resolve(grant: Packed<string[]>): void;
}

/** One for each judge: holds one cap on concurrent calls over all callers. */
export class JudgeGate extends DurableObject<Env> {
  readonly #expiries = new Map<string, number>();
  readonly #waiters: Record<Priority, Waiter[]> = { reward: [], background: [] };
  #cap = 1;
  #lastReward = 0;
  #throttle?: { limit: number; since: number };
  #timer?: ReturnType<typeof setTimeout>;

  /** Waits for at least one slot, and gives the ids of as many leases as are free, up to `wanted`. */
  acquire(wanted: number, cap: number, priority: Priority): Promise<Packed<string[]>> {
    this.#cap = cap;
    if (priority === "reward") this.#lastReward = Date.now();
    return new Promise((resolve) => {
      this.#waiters[priority].push({ wanted, resolve });
      this.#grant();
    });
  }

  report({ released = [], renewed = [], throttled = 0, fault }: Report): void {
    // Renewing an unknown lease restores it, which is how a restarted gate learns what is in flight.
    for (const lease of renewed) this.#expiries.set(lease, Date.now() + leaseMs);
    if (throttled > 0) {
      const accepted = Math.min(this.#limit(), this.#expiries.size) - throttled;
      this.#throttle = { limit: Math.max(1, accepted), since: Date.now() };
    }
    for (const lease of released) this.#expiries.delete(lease);
    if (fault) {
      for (const { resolve } of Object.values(this.#waiters).flatMap((queue) => queue.splice(0)))
        resolve({ problem: fault });
    }
    this.#grant();
  }

  #limit(): number {
    if (!this.#throttle) return this.#cap;
    return Math.min(this.#cap, this.#throttle.limit * 2 ** ((Date.now() - this.#throttle.since) / doublingMs));
  }

  #grant(): void {
    const limit = Math.floor(this.#limit());
    this.#serve("reward", limit - this.#expiries.size);
    if (this.#waiters.background.length > 0) {
      const share = Date.now() - this.#lastReward < trainingMs ? Math.ceil(limit / 4) : limit;
      const held = [...this.#expiries.keys()].filter((lease) => lease.startsWith("background")).length;
      this.#serve("background", Math.min(share - held, limit - this.#expiries.size));
    }
    // A pending timer also keeps this object, and with it the leases, in memory.
    if (this.#expiries.size > 0) this.#timer ??= setTimeout(() => this.#expire(), 500);
  }

  #serve(priority: Priority, slots: number): void {
    for (let free = slots; free > 0; ) {
      const waiter = this.#waiters[priority].shift();
      if (!waiter) return;
      const leases = Array.from({ length: Math.min(free, waiter.wanted) }, () => `${priority} ${crypto.randomUUID()}`);
      for (const lease of leases) this.#expiries.set(lease, Date.now() + leaseMs);
      free -= leases.length;
      waiter.resolve({ value: leases });
    }
  }

  #expire(): void {
    this.#timer = undefined;
    for (const [lease, expiry] of this.#expiries) if (expiry < Date.now()) this.#expiries.delete(lease);
    this.#grant();
  }
}
