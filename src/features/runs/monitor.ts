import type { Observation } from "../../core/runs/observation.ts";
import { totalsOfProbe } from "../../core/runs/totals.ts";
import { extended, type Trends } from "../../core/runs/trend.ts";
import type { Database } from "../../store/database.ts";
import { type Entry, recordEntries, type Sums, sumsWith } from "../../store/monitor.ts";
import { wakeIn } from "../ports.ts";
import { OpenGroups, sortable } from "./open-groups.ts";

/** Long enough for many requests to share a write, and short beside a step. */
const lingerMs = 2000;
/** Keeps a write's sums inside the 2 MB of one stored value. */
const entriesPerWrite = 256;

/** A write that D1 may or may not have taken, and how many of the waiting entries it holds. */
interface Attempt {
  count: number;
  sums: Sums;
}

/** Keeps a run's statistics. They wait in the object's own storage, and go to D1 many at a time. */
export class Monitor {
  readonly #groups: OpenGroups;
  #writing: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly storage: DurableObjectStorage,
    private readonly db: Database,
  ) {
    this.#groups = new OpenGroups(storage.kv);
  }

  /** Gives the step that each was counted in, or undefined for one that had been counted before. */
  observe(observations: Observation[]): (number | undefined)[] {
    const placed = observations.map((observation) => ({ ...observation, ...this.#groups.place(observation) }));
    this.#queue(
      placed.map(({ step, totals, isResent, kept, rubric, method, constants, responses }) => ({
        step,
        totals,
        rubric: isResent || !rubric || constants.responses === 0 ? undefined : { id: rubric, constants },
        group: kept && responses ? { ...kept, rubric, method, responses } : undefined,
      })),
    );
    return placed.map(({ step, isResent }) => (isResent ? undefined : step));
  }

  probed(step: number, scores: (number | null)[]): void {
    this.#queue(scores.map((score) => ({ step, totals: totalsOfProbe(score) })));
  }

  /** Scores by another judge, or on other criteria, cannot be set against the earlier ones. */
  forgetProbes(): void {
    const { kv } = this.storage;
    kv.put<Trends>("trends", { responses: kv.get<Trends>("trends")?.responses });
  }

  /** Writes all that waits. Gives how the run then stands, or undefined if nothing was new. */
  write(run: string): Promise<Trends | undefined> {
    const writing = this.#writing.then(() => this.#write(run));
    this.#writing = writing.catch(() => undefined);
    return writing;
  }

  async #write(run: string): Promise<Trends | undefined> {
    const { kv } = this.storage;
    const end = `waiting ${sortable(kv.get<number>("queued") ?? 0)}`;
    let trends: Trends | undefined;
    for (;;) {
      const earlier = kv.get<Attempt>("attempt");
      const waiting = new Map(kv.list<Entry>({ start: "waiting ", end, limit: earlier?.count ?? entriesPerWrite }));
      if (waiting.size === 0) return trends;
      const entries = [...waiting.values()];
      // Adding again, after a crash or a lost reply, could count these twice.
      const sums = earlier?.sums ?? (await sumsWith(this.db, run, entries));
      if (!earlier) kv.put<Attempt>("attempt", { count: entries.length, sums });
      await recordEntries(this.db, run, entries, sums);
      for (const key of ["attempt", ...waiting.keys()]) kv.delete(key);
      const before = kv.get<Trends>("trends") ?? {};
      trends = entries.reduce((soFar, { step, totals }) => extended(soFar, step, totals), before);
      kv.put("trends", trends);
    }
  }

  #queue(entries: Entry[]): void {
    const { kv } = this.storage;
    const queued = kv.get<number>("queued") ?? 0;
    for (const [index, entry] of entries.entries()) kv.put(`waiting ${sortable(queued + index)}`, entry);
    kv.put("queued", queued + entries.length);
    void wakeIn(this.storage, lingerMs);
  }
}
