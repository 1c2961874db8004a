import { DurableObject } from "cloudflare:workers";
import type { Packed } from "../core/problem.ts";
import type { Demand, GateStatus, Grant, LeaseReport } from "../engine/scheduling/gate.ts";
import { JudgeQueue } from "../engine/scheduling/judge-queue.ts";
import type { Suspect } from "../engine/scheduling/stragglers.ts";
import type { Env, JudgeGateApi } from "../features/env.ts";

/** One for each judge: hosts its queue. */
export class JudgeGate extends DurableObject<Env> implements JudgeGateApi {
  readonly #queue = new JudgeQueue(this.ctx.storage.kv);

  acquire(demand: Demand): Promise<Packed<Grant>> {
    return this.#queue.acquire(demand);
  }

  release(reports: LeaseReport[]): Promise<void> {
    return this.#queue.release(reports);
  }

  renew(leases: string[]): Promise<void> {
    return this.#queue.renew(leases);
  }

  examine(suspect: Suspect): Promise<number> {
    return this.#queue.examine(suspect);
  }

  async status(): Promise<GateStatus> {
    return this.#queue.status();
  }
}
