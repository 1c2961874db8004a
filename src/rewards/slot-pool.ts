import type { Model } from "../config.ts";
import type { Env } from "../env.ts";
import type { Slot } from "../judge/ask.ts";
import { describeError, log } from "../log.ts";
import { unpack } from "../problem.ts";
import { type JudgeGate, leaseMs, type Priority, type Report } from "./judge-gate.ts";

type News = NonNullable<Parameters<Slot["release"]>[0]>;

/** One object's share of a judge's slots. It leases them in blocks, and passes them on among its own calls. */
export class SlotPool {
  readonly #waiting: PromiseWithResolvers<string>[] = [];
  readonly #held = new Set<string>();
  #acquiring = false;
  #renewal?: ReturnType<typeof setTimeout>;
  #unsent?: Required<Pick<Report, "released" | "throttled">> & Report;

  constructor(
    private readonly env: Env,
    private readonly model: Model,
    private readonly priority: Priority,
  ) {}

  async take(): Promise<Slot> {
    const waiter = Promise.withResolvers<string>();
    this.#waiting.push(waiter);
    if (!this.#acquiring) void this.#acquire();
    const lease = await waiter.promise;
    return { release: (news = {}) => this.#release(lease, news) };
  }

  /** A stub that has thrown stays broken, so each call takes a new one. */
  get #gate(): DurableObjectStub<JudgeGate> {
    return this.env.JUDGE_GATE.getByName(`${this.model.base_url} ${this.model.model}`);
  }

  async #acquire(): Promise<void> {
    this.#acquiring = true;
    // Lets the rest of a group join the queue, so that one trip serves it all.
    await Promise.resolve();
    try {
      while (this.#waiting.length > 0) {
        for (const lease of unpack(
          await this.#gate.acquire(this.#waiting.length, this.model.concurrency, this.priority),
        )) {
          this.#held.add(lease);
          this.#handOn(lease);
        }
        this.#renewal ??= setTimeout(() => this.#renew(), leaseMs / 3);
      }
    } catch (error) {
      for (const { reject } of this.#waiting.splice(0)) reject(error);
    } finally {
      this.#acquiring = false;
    }
  }

  #release(lease: string, news: News): void {
    if (news.fault) for (const { reject } of this.#waiting.splice(0)) reject(news.fault);
    // Background work goes back to the gate each time, where rewards are served first.
    if (news.fault || news.throttled || this.priority === "background") this.#giveBack(lease, news);
    else this.#handOn(lease);
  }

  #handOn(lease: string): void {
    const next = this.#waiting.shift();
    if (next) next.resolve(lease);
    else this.#giveBack(lease, {});
  }

  #giveBack(lease: string, { throttled, fault }: News): void {
    this.#held.delete(lease);
    if (!this.#unsent) {
      const report = { released: [], throttled: 0 };
      this.#unsent = report;
      setTimeout(() => {
        this.#unsent = undefined;
        this.#send(report);
      });
    }
    this.#unsent.released.push(lease);
    this.#unsent.throttled += throttled ? 1 : 0;
    this.#unsent.fault ??= fault?.data;
  }

  #renew(): void {
    this.#renewal = this.#held.size > 0 ? setTimeout(() => this.#renew(), leaseMs / 3) : undefined;
    if (this.#renewal) this.#send({ renewed: [...this.#held] });
  }

  #send(report: Report): void {
    // A lost report costs only time: its leases expire.
    this.#gate.report(report).catch((error) => log("gate_unreachable", { error: describeError(error) }));
  }
}
