import { batched } from "../core/async/batched.ts";
import { SharedWork } from "../core/async/shared-work.ts";
import type { Failure } from "../core/failure.ts";
import type { Findings } from "../core/scoring/verdict.ts";
import type { Store } from "./ports.ts";
import type { Recorder } from "./recorder.ts";

export type FindingsOrFailure = { findings: Findings; unstored?: true } | { failure: Failure };

/** Where a group's verdicts come from, and where they go. */
export type Verdicts = Pick<VerdictCache, "get" | "peek" | "keep">;

const notStored: FindingsOrFailure = {
  failure: {
    code: "verdict_not_stored",
    message: "No verdict is stored for this response with this judge and these options. Score it first.",
  },
};

export const unkeptVerdicts: Verdicts = {
  get: (_, produce) => produce(),
  peek: async () => notStored,
  keep: async (_, findings) => ({ findings }),
};

/** Same question, one payment, one answer: from a call in flight, from the store, or failing both from `produce`. */
export class VerdictCache {
  readonly #work = new SharedWork<FindingsOrFailure>();
  #producing = 0;

  constructor(
    private readonly store: Store,
    private readonly recorder: Recorder,
  ) {}

  readonly #find = batched<string, Findings | undefined>((keys) => this.store.findVerdicts(keys), 1024);

  /** The key is in flight from before the store is read until after it is written, so no request can slip between. */
  get(key: string, produce: () => Promise<FindingsOrFailure>): Promise<FindingsOrFailure> {
    return this.#work.once(key, async () => {
      // While the store is down, paying again is better than stopping a run.
      const stored = await this.#find(key).catch(() => undefined);
      if (stored) return { findings: stored };
      this.#producing += 1;
      const made = await produce().finally(() => {
        this.#producing -= 1;
      });
      return "failure" in made ? made : this.keep(key, made.findings);
    });
  }

  async peek(key: string): Promise<FindingsOrFailure> {
    const findings = await this.#find(key);
    return findings ? { findings } : notStored;
  }

  /** A verdict that was paid for is returned even if the store will not take it. */
  async keep(key: string, findings: Findings): Promise<FindingsOrFailure> {
    const writing = this.recorder.verdict({ key, findings });
    // With no other call under way, there is nothing to wait for.
    if (this.#producing === 0) this.recorder.flush();
    const stored = await writing;
    return stored ? { findings: stored } : { findings, unstored: true };
  }
}
