import type { KeyValue } from "../../core/key-value.ts";
import type { Packed } from "../../core/problem.ts";
import { pack } from "../../core/problem.ts";
import type { Amount, RunRecord, Scorer } from "../../core/runs/run.ts";
import { refuseScorerChange } from "../../core/runs/scorer-change.ts";
import type { MethodName } from "../../core/scoring/methods.ts";
import type { ThinkingCounts } from "../../core/transcript/policy-thinking.ts";
import { refuseUnclearThinking } from "../../core/transcript/policy-thinking.ts";
import type { Failed } from "./failure-window.ts";
import { FailureWindow, windowSize } from "./failure-window.ts";
import type { Settlement } from "./ledger.ts";
import { Ledger } from "./ledger.ts";

export interface AdmissionRequest {
  /** Absent for callers who name no run. They share a failure window with others who use their scorer and key. */
  name?: string;
  scorer: Scorer;
  changeIsMeant: boolean;
  responses: number;
  thinking: ThinkingCounts;
}

export interface Admission extends Pick<RunRecord, "budget" | "monitor" | "alarms"> {
  /** The number of the request's first response, among all of the run's. */
  firstNumber: number;
  mustPin: boolean;
}

export interface RunPort {
  /** So that a run which names no method keeps the one that it has. */
  methodOf(name: string): Promise<MethodName | undefined>;
  admit(request: AdmissionRequest): Promise<Packed<Admission>>;
  /** Comes once a request has its rewards, so that one which fails pins nothing. Of two that race, the second is refused. */
  pin(name: string, scorer: Scorer, changeIsMeant: boolean): Promise<Packed<null>>;
  recordFailures(failed: Failed[]): Promise<number>;
  reserve(name: string, amounts: Amount[]): Promise<Packed<string | null>[]>;
  settle(settlements: Settlement[]): Promise<void>;
}

export interface RunStore {
  find(name: string): Promise<RunRecord | undefined>;
  save(run: RunRecord): Promise<unknown>;
}

/** Holds one run's scorer fixed and its spending under its budget, and counts its failures. */
export class RunGuard implements RunPort {
  readonly ledger: Ledger;
  readonly failures: FailureWindow;
  /** Changes queue on this promise, so racing first requests agree on one scorer. */
  #record?: Promise<RunRecord>;

  constructor(
    private readonly kv: KeyValue,
    private readonly store: RunStore,
  ) {
    this.ledger = new Ledger(kv);
    this.failures = new FailureWindow(kv);
  }

  async methodOf(name: string): Promise<MethodName | undefined> {
    return (await this.change(name)).scorers.at(-1)?.settings.method as MethodName | undefined;
  }

  admit(request: AdmissionRequest): Promise<Packed<Admission>> {
    return pack(this.#admit(request));
  }

  pin(name: string, scorer: Scorer, changeIsMeant: boolean): Promise<Packed<null>> {
    const pinning = this.change(name, (run) => {
      refuseScorerChange(run, scorer, changeIsMeant);
      return run.scorers.at(-1)?.id === scorer.id ? run : { ...run, scorers: [...run.scorers, scorer] };
    });
    return pack(pinning.then(() => null));
  }

  async recordFailures(failed: Failed[]): Promise<number> {
    return this.failures.record(failed);
  }

  async reserve(name: string, amounts: Amount[]): Promise<Packed<string | null>[]> {
    return this.ledger.reserve(name, (await this.change(name)).budget ?? {}, amounts);
  }

  async settle(settlements: Settlement[]): Promise<void> {
    this.ledger.settle(settlements);
  }

  change(name: string, edit = (run: RunRecord) => run): Promise<RunRecord> {
    const blank = () => ({ name, scorers: [], budget: null, monitor: null, alarms: [], created_at: Date.now() });
    const load = async () => (await this.store.find(name)) ?? blank();
    this.#record = (this.#record?.catch(load) ?? load()).then(async (run) => {
      const edited = edit(run);
      if (edited !== run) await this.store.save(edited);
      return edited;
    });
    return this.#record;
  }

  /** For when the store has been changed from outside. */
  forgetRecord(): void {
    this.#record = undefined;
  }

  async #admit({ name, scorer, changeIsMeant, responses, thinking }: AdmissionRequest): Promise<Admission> {
    // Callers with no run share this object over many trainings, so it forgets sooner.
    this.#checkThinking(thinking, name === undefined ? 8 : windowSize);
    const run =
      name === undefined
        ? undefined
        : await this.change(name, (run) => {
            refuseScorerChange(run, scorer, changeIsMeant);
            // A new run is stored even if this request fails, so that what it spends can be seen.
            return run.scorers.length > 0 ? run : { ...run };
          });
    const { budget = null, monitor = null, alarms = [] } = run ?? {};
    const mustPin = run !== undefined && run.scorers.at(-1)?.id !== scorer.id;
    return { budget, monitor, alarms, mustPin, firstNumber: this.failures.enter(responses) };
  }

  /** Earlier responses count as at most `memory` of them. */
  #checkThinking(seen: ThinkingCounts, memory: number): void {
    if (seen.responses === 0) return;
    const before = this.kv.get<ThinkingCounts>("thinking") ?? { responses: 0, loneClosingTags: 0 };
    const kept = Math.min(1, memory / before.responses);
    const counts = {
      responses: seen.responses + kept * before.responses,
      loneClosingTags: seen.loneClosingTags + kept * before.loneClosingTags,
    };
    this.kv.put("thinking", counts);
    if (seen.loneClosingTags > 0) refuseUnclearThinking(counts);
  }
}
