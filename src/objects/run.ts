import { DurableObject } from "cloudflare:workers";
import { hashOf } from "../core/hash.ts";
import { describeError, log } from "../core/log.ts";
import { type Packed, pack } from "../core/problem.ts";
import { updateAlarms } from "../core/runs/alarms.ts";
import type { MonitorSettings } from "../core/runs/monitor.ts";
import type { Amount, Budget, Scorer } from "../core/runs/run.ts";
import { refuseScorerChange } from "../core/runs/scorer-change.ts";
import { refuseUnclearThinking, type ThinkingTally } from "../core/transcript/answer.ts";
import { type Failed, FailureWindow, windowSize } from "../engine/runs/failure-window.ts";
import { Ledger, type Settlement } from "../engine/runs/ledger.ts";
import type { Env } from "../features/env.ts";
import type { Observation } from "../features/rewards/observation.ts";
import { Monitor } from "../features/runs/monitor.ts";
import { Prober } from "../features/runs/probe.ts";
import { totalUsage } from "../llm/spend.ts";
import { openDatabase } from "../store/database.ts";
import { countResponses } from "../store/monitor.ts";
import { deleteRunRows } from "../store/prune.ts";
import { findRun, type RunRecord, storeRun } from "../store/runs.ts";
import { listUsage } from "../store/usage.ts";

export interface Application {
  /** Absent for callers who name no run. They share a failure window with others who use their scorer and key. */
  name?: string;
  scorer: Scorer;
  changeIsMeant: boolean;
  responses: number;
  thinking: ThinkingTally;
}

export interface Admission extends Pick<RunRecord, "budget" | "monitor" | "alarms"> {
  /** The number of the request's first response, among all of the run's. */
  firstNumber: number;
  mustPin: boolean;
}

/** One for each run: holds its scorer fixed, and its spending under its budget, and watches how it goes. */
export class Run extends DurableObject<Env> {
  readonly #db = openDatabase(this.env);
  readonly #ledger = new Ledger(this.ctx.storage.kv);
  readonly #failures = new FailureWindow(this.ctx.storage.kv);
  readonly #monitor = new Monitor(this.ctx.storage, this.#db);
  readonly #prober = new Prober(this.env);
  /** D1 is the record. Changes queue on this promise, so racing first requests agree on one scorer. */
  #record?: Promise<RunRecord>;

  admit(application: Application): Promise<Packed<Admission>> {
    return pack(this.#admit(application));
  }

  async #admit({ name, scorer, changeIsMeant, responses, thinking }: Application): Promise<Admission> {
    // Callers with no run share this object over many trainings, so it forgets sooner.
    this.#checkThinking(thinking, name === undefined ? 8 : windowSize);
    const run =
      name === undefined
        ? undefined
        : await this.#change(name, (run) => {
            refuseScorerChange(run, scorer, changeIsMeant);
            // A new run is stored even if this request fails, so that what it spends can be seen.
            return run.scorers.length > 0 ? run : { ...run };
          });
    const { budget = null, monitor = null, alarms = [] } = run ?? {};
    const mustPin = run !== undefined && run.scorers.at(-1)?.id !== scorer.id;
    return { budget, monitor, alarms, mustPin, firstNumber: this.#failures.enter(responses) };
  }

  /** Comes once a request has its rewards, so that one which fails pins nothing. Of two that race, the second is refused. */
  pin(name: string, scorer: Scorer, changeIsMeant: boolean): Promise<Packed<unknown>> {
    const pinning = this.#change(name, (run) => {
      refuseScorerChange(run, scorer, changeIsMeant);
      return run.scorers.at(-1)?.id === scorer.id ? run : { ...run, scorers: [...run.scorers, scorer] };
    });
    return pack(pinning.then(() => null));
  }

  /** Earlier responses count as at most `memory` of them. */
  #checkThinking(seen: ThinkingTally, memory: number): void {
    if (seen.responses === 0) return;
    const before = this.ctx.storage.kv.get<ThinkingTally>("thinking") ?? { responses: 0, loneClosingTags: 0 };
    const kept = Math.min(1, memory / before.responses);
    const tally = {
      responses: seen.responses + kept * before.responses,
      loneClosingTags: seen.loneClosingTags + kept * before.loneClosingTags,
    };
    this.ctx.storage.kv.put("thinking", tally);
    if (seen.loneClosingTags > 0) refuseUnclearThinking(tally);
  }

  /** An empty budget lifts the cap. */
  async setBudget(name: string, caps: Budget): Promise<void> {
    const budget = Object.keys(caps).length > 0 ? caps : null;
    await this.#chargeUsage(name);
    await this.#change(name, (run) => ({ ...run, budget }));
  }

  /** After a restore, when D1 knows more than this object does. */
  async reload(name: string): Promise<void> {
    this.#record = undefined;
    await this.#chargeUsage(name);
    this.#failures.enter(Math.max(0, (await countResponses(this.#db, name)) - this.#failures.enter(0)));
  }

  forget(name: string): Promise<void> {
    return this.ctx.blockConcurrencyWhile(async () => {
      await deleteRunRows(this.#db, name);
      await this.ctx.storage.deleteAll();
      this.#record = undefined;
    });
  }

  async #chargeUsage(name: string): Promise<void> {
    const spent = totalUsage(await listUsage(this.#db, name));
    const { judge_calls, generator_calls, input_tokens, output_tokens, cost } = spent;
    this.#ledger.raiseTo({ calls: judge_calls + generator_calls, tokens: input_tokens + output_tokens, cost });
  }

  async reserve(name: string, amounts: Amount[]): Promise<Packed<string | null>[]> {
    const { budget } = await this.#change(name, (run) => run);
    return this.#ledger.reserve(name, budget ?? {}, amounts);
  }

  settle(settlements: Settlement[]): void {
    this.#ledger.settle(settlements);
  }

  charged(): Amount {
    return this.#ledger.charged;
  }

  recordFailures(failed: Failed[]): number {
    return this.#failures.record(failed);
  }

  async setMonitor(name: string, changes: MonitorSettings): Promise<void> {
    await this.catchUp(name);
    await this.#change(name, (run) => {
      const monitor = { ...run.monitor, ...changes };
      if (hashOf([run.monitor?.probe]) !== hashOf([monitor.probe])) this.#monitor.forgetProbes();
      return { ...run, monitor };
    });
  }

  async observe(name: string, observations: Observation[]): Promise<void> {
    const { kv } = this.ctx.storage;
    if (kv.get("name") === undefined) kv.put("name", name);
    const steps = this.#monitor.observe(observations);
    const { monitor, budget } = await this.#change(name, (run) => run);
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
    await this.#change(name, (run) => {
      const alarms = updateAlarms(run.alarms, trends);
      return JSON.stringify(alarms) === JSON.stringify(run.alarms) ? run : { ...run, alarms };
    });
    return true;
  }

  override async alarm(): Promise<void> {
    await this.catchUp(this.ctx.storage.kv.get<string>("name") ?? "").catch((error) => {
      log("storage_failed", { error: describeError(error) });
      return this.#monitor.wakeIn(30_000);
    });
  }

  #change(name: string, edit: (run: RunRecord) => RunRecord): Promise<RunRecord> {
    const load = async () =>
      (await findRun(this.#db, name)) ?? {
        name,
        scorers: [],
        budget: null,
        monitor: null,
        alarms: [],
        created_at: Date.now(),
      };
    this.#record = (this.#record?.catch(load) ?? load()).then(async (run) => {
      const edited = edit(run);
      if (edited !== run) await storeRun(this.#db, edited);
      return edited;
    });
    return this.#record;
  }
}
