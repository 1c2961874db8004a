import { batchedWrite } from "../../core/async/batched.ts";
import type { Deferred } from "../../core/async/deferred.ts";
import { deferred } from "../../core/async/deferred.ts";
import { describeError, log } from "../../core/log.ts";
import { Problem, unpack } from "../../core/problem.ts";
import type { CallReport, QueueEntry, Slot } from "../../llm/client.ts";
import type { Model } from "../../llm/models.ts";
import { profiles } from "../../llm/profiles.ts";
import type { Advice, Gate, LeaseReport, Priority } from "./gate.ts";
import { leaseMs } from "./gate.ts";
import { Primers } from "./primers.ts";

/**
 * A call's rank is its time of arrival, less a head start. Long calls go first so that a step does not end on one, and
 * primers before them. Each head start is bounded, so no call waits for ever.
 */
const headStartMs = { perByte: 1, longest: 30_000, primer: 60_000, hedge: 600_000 };
const ranksSent = 256;
/** A freed slot waits this long for others to share its trip to the gate. */
const reportMs = 20;

interface Waiter extends Deferred<[lease: string, advice: Advice]> {
  rank: number;
}

/** One object's calls to one judge: it queues them, and leases their slots from the gate in blocks. */
export class SlotPool {
  /** In order of rank. */
  readonly #waiting: Waiter[] = [];
  readonly #held = new Set<string>();
  readonly #primers = new Primers();
  readonly #unreported: LeaseReport[] = [];
  #reporting?: ReturnType<typeof setTimeout>;
  #mayPrime = true;
  #acquiring = false;
  #renewal?: ReturnType<typeof setTimeout>;

  constructor(
    private readonly gate: Gate,
    private readonly model: Model,
    private readonly priority: Priority,
  ) {}

  async take({ bytes, prefix, isHedge }: QueueEntry): Promise<Slot> {
    const arrival = Date.now();
    const priming = prefix && profiles[this.model.profile].streams ? this.#primers.join(prefix) : undefined;
    if (priming && !priming.isPrimer && this.#mayPrime) await priming.warm;
    const warmed = priming?.isPrimer ? priming.warmed : undefined;

    const headStart = Math.min(headStartMs.longest, bytes * headStartMs.perByte) + (warmed ? headStartMs.primer : 0);
    const [lease, advice] = await this.#lease(arrival - (isHedge ? headStartMs.hedge : headStart)).catch((error) => {
      warmed?.();
      throw error;
    });
    // A primer may stall like any call.
    const stopHolding = warmed && advice.primes ? setTimeout(warmed, advice.patienceMs) : warmed?.();
    return {
      patienceMs: this.priority === "reward" ? advice.patienceMs : undefined,
      examine: (ageMs, silentMs) => this.gate.examine({ bytes, ageMs, silentMs, isHedge: isHedge ?? false }),
      started: () => warmed?.(),
      release: (report = {}) => {
        if (stopHolding) clearTimeout(stopHolding);
        warmed?.();
        this.#release(lease, report);
      },
    };
  }

  #lease(rank: number): Waiter["promise"] {
    const waiter: Waiter = { ...deferred(), rank };
    this.#waiting.splice(placeFor(rank, this.#waiting), 0, waiter);
    if (!this.#acquiring) void this.#acquire();
    return waiter.promise;
  }

  async #acquire(): Promise<void> {
    this.#acquiring = true;
    // Lets the rest of a group join the queue, so that one trip serves it all.
    await Promise.resolve();
    try {
      while (this.#waiting.length > 0) {
        const ranks = this.#waiting.slice(0, ranksSent).map(({ rank }) => rank);
        const { leases, advice } = unpack(
          await this.gate.acquire({ ranks, priority: this.priority, cap: this.model.concurrency }),
        );
        this.#mayPrime = advice.primes;
        const served = this.#waiting.splice(0, leases.length);
        for (const [index, lease] of leases.entries()) {
          this.#held.add(lease);
          if (served[index]) served[index].resolve([lease, advice]);
          else this.#release(lease, {});
        }
        if (this.#held.size > 0) this.#renewal ??= setTimeout(() => this.#renew(), leaseMs / 3);
      }
    } catch (error) {
      for (const { reject } of this.#waiting.splice(0)) reject(error);
    } finally {
      this.#acquiring = false;
    }
  }

  #release(lease: string, report: CallReport): void {
    if (report.fault) for (const { reject } of this.#waiting.splice(0)) reject(Problem.from(report.fault));
    this.#held.delete(lease);
    // A pending timer keeps an object awake, and billed.
    if (this.#held.size === 0 && this.#renewal) {
      clearTimeout(this.#renewal);
      this.#renewal = undefined;
    }
    this.#unreported.push([lease, report]);
    const isUrgent = this.#held.size === 0 || this.#waiting.length > 0 || !report.timing || report.pauseMs;
    if (isUrgent) this.#report();
    else this.#reporting ??= setTimeout(() => this.#report(), reportMs);
  }

  #report(): void {
    if (this.#reporting) clearTimeout(this.#reporting);
    this.#reporting = undefined;
    for (const report of this.#unreported.splice(0)) this.#tell(report).catch(noteLoss);
  }

  readonly #tell = batchedWrite<LeaseReport>((reports) => this.gate.release(reports));

  #renew(): void {
    this.#renewal = this.#held.size > 0 ? setTimeout(() => this.#renew(), leaseMs / 3) : undefined;
    if (this.#renewal) this.gate.renew([...this.#held]).catch(noteLoss);
  }
}

/** After all of that rank or lower. By halving, since a large step queues tens of thousands. */
function placeFor(rank: number, waiting: Waiter[]): number {
  let [low, high] = [0, waiting.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((waiting[middle] as Waiter).rank <= rank) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** A lost report costs only time: its leases expire. */
function noteLoss(error: unknown): void {
  log("gate_unreachable", { error: describeError(error) });
}
