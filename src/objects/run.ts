import { DurableObject } from "cloudflare:workers";
import { hashOf } from "../core/hash.ts";
import { describeError, log } from "../core/log.ts";
import type { Packed } from "../core/problem.ts";
import { updateAlarms } from "../core/runs/alarms.ts";
import type { MonitorSettings } from "../core/runs/monitor.ts";
import type { Observation } from "../core/runs/observation.ts";
import type { Amount, Budget, Scorer } from "../core/runs/run.ts";
import type { MethodName } from "../core/scoring/methods.ts";
import { callsIn, totalUsage } from "../core/usage.ts";
import type { Failed } from "../engine/runs/failure-window.ts";
import type { Settlement } from "../engine/runs/ledger.ts";
import type { Admission, AdmissionRequest } from "../engine/runs/run-guard.ts";
import { RunGuard } from "../engine/runs/run-guard.ts";
import type { Env, RunApi } from "../features/env.ts";
import { wakeIn } from "../features/ports.ts";
import { Monitor } from "../features/runs/monitor.ts";
import { Prober } from "../features/runs/probe.ts";
import { openDatabase } from "../store/database.ts";
import { countResponses } from "../store/monitor.ts";
import { deleteRunRows } from "../store/prune.ts";
import { findRun, storeRun } from "../store/runs.ts";
import { listUsage } from "../store/usage.ts";

/** One for each run: hosts its guard and its monitor. */
export class Run extends DurableObject<Env> implements RunApi {
  readonly #db = openDatabase(this.env);
  readonly #guard = new RunGuard(this.ctx.storage.kv, {
    find: (name) => findRun(this.#db, name),
    save: (run) => storeRun(this.#db, run),
  });
  readonly #monitor = new Monitor(this.ctx.storage, this.#db);
  readonly #prober = new Prober(this.env);

  methodOf(name: string): Promise<MethodName | undefined> {
    return this.#guard.methodOf(name);
  }

  admit(request: AdmissionRequest): Promise<Packed<Admission>> {
    return this.#guard.admit(request);
  }

  pin(name: string, scorer: Scorer, changeIsMeant: boolean): Promise<Packed<null>> {
    return this.#guard.pin(name, scorer, changeIsMeant);
  }

  recordFailures(failed: Failed[]): Promise<number> {
    return this.#guard.recordFailures(failed);
  }

  reserve(name: string, amounts: Amount[]): Promise<Packed<string | null>[]> {
    return this.#guard.reserve(name, amounts);
  }

  settle(settlements: Settlement[]): Promise<void> {
    return this.#guard.settle(settlements);
  }

  async charged(): Promise<Amount> {
    return this.#guard.ledger.charged;
  }

  /** An empty budget lifts the cap. */
  async setBudget(name: string, caps: Budget): Promise<void> {
    const budget = Object.keys(caps).length > 0 ? caps : null;
    await this.#chargeUsage(name);
    await this.#guard.change(name, (run) => ({ ...run, budget }));
  }

  /** After a restore, when D1 knows more than this object does. */
  async reload(name: string): Promise<void> {
    this.#guard.forgetRecord();
    await this.#chargeUsage(name);
    this.#guard.failures.enter(Math.max(0, (await countResponses(this.#db, name)) - this.#guard.failures.enter(0)));
  }

  forget(name: string): Promise<void> {
    return this.ctx.blockConcurrencyWhile(async () => {
      await deleteRunRows(this.#db, name);
      await this.ctx.storage.deleteAll();
      this.#guard.forgetRecord();
    });
  }

  async #chargeUsage(name: string): Promise<void> {
    const spent = totalUsage(await listUsage(this.#db, name));
    const { input_tokens, output_tokens, cost } = spent;
    this.#guard.ledger.raiseTo({ calls: callsIn(spent), tokens: input_tokens + output_tokens, cost });
  }

  async setMonitor(name: string, changes: MonitorSettings): Promise<void> {
    await this.catchUp(name);
    await this.#guard.change(name, (run) => {
      const monitor = { ...run.monitor, ...changes };
      if (hashOf([run.monitor?.probe]) !== hashOf([monitor.probe])) this.#monitor.forgetProbes();
      return { ...run, monitor };
    });
  }

  async observe(name: string, observations: Observation[]): Promise<void> {
    const { kv } = this.ctx.storage;
    if (kv.get("name") === undefined) kv.put("name", name);
    const steps = this.#monitor.observe(observations);
    const { monitor, budget } = await this.#guard.change(name);
    for (const [index, { probes }] of observations.entries()) {
      const step = steps[index];
      if (!probes || !monitor?.probe || step === undefined) continue;
      const scoring = this.#prober.score(probes, monitor.probe, { run: name, budget });
      this.ctx.waitUntil(scoring.then((scores) => this.#monitor.probed(step, scores)));
    }
  }

  /** Brings D1's record of the run up to date. Gives whether anything was new. */
  async catchUp(name: string): Promise<boolean> {
    const trends = await this.#monitor.write(name);
    if (!trends) return false;
    await this.#guard.change(name, (run) => {
      const alarms = updateAlarms(run.alarms, trends);
      return JSON.stringify(alarms) === JSON.stringify(run.alarms) ? run : { ...run, alarms };
    });
    return true;
  }

  override async alarm(): Promise<void> {
    await this.catchUp(this.ctx.storage.kv.get<string>("name") ?? "").catch((error) => {
      log("storage_failed", { error: describeError(error) });
      return wakeIn(this.ctx.storage, 30_000);
    });
  }
}
