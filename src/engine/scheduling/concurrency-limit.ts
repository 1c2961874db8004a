export const startingLimit = 64;
export const highestLimit = 1024;
const lowestQueueingLimit = 4;

/** A call takes this many times its unqueued time. Between the two the limit rests, with a short queue at the server. */
const growBelow = 2.5;
const shrinkAbove = 3.5;
/** A call this quick did not wait in any queue worth avoiding. */
const quickMs = 200;
/** After a refusal, growth starts this many halvings below full speed, and doubles with each round of calls. */
const cautiousRounds = 14;

export interface LimitMemory {
  limit: number;
  calmRounds: number;
}

/** Finds how many calls a judge takes at once: it grows until calls queue or are refused. */
export class ConcurrencyLimit {
  #limit: number;
  #calmRounds: number;
  /** The time per unit of work of the first calls to finish after a rest, which cannot have queued. */
  #unqueued: number[] = [];
  #slowdown = 1;
  /** The last ten outcomes, true for an overload. */
  #recent: boolean[] = [];

  /** A `cap` that the operator states is trusted until the judge refuses calls. */
  constructor(
    readonly cap: number | undefined,
    memory?: LimitMemory,
  ) {
    this.#limit = memory?.limit ?? cap ?? startingLimit;
    this.#calmRounds = memory?.calmRounds ?? cautiousRounds;
  }

  get value(): number {
    return Math.floor(this.#limit);
  }

  get memory(): LimitMemory {
    return { limit: this.#limit, calmRounds: this.#calmRounds };
  }

  /** `isBinding` says that calls are waiting: an unused limit has proved nothing, and must not grow. */
  finished(ms: number, work: number, isBinding: boolean): void {
    this.#note(false);
    if (this.#unqueued.length < 4) this.#unqueued.push(ms / work);
    const usual = this.#unqueued.reduce((sum, each) => sum + each) / this.#unqueued.length;
    const slowdown = ms < quickMs || this.cap !== undefined ? 1 : Math.min(2 * shrinkAbove, ms / work / usual);
    this.#slowdown += (slowdown - this.#slowdown) / 16;

    if (this.#slowdown > shrinkAbove)
      this.#limit = Math.max(Math.min(this.#limit, lowestQueueingLimit), this.#limit - 0.5);
    if (this.#slowdown >= growBelow || !isBinding) return;
    this.#calmRounds = Math.min(cautiousRounds, this.#calmRounds + 1 / this.#limit);
    this.#limit = Math.min(this.cap ?? highestLimit, this.#limit + 1.5 * 2 ** (this.#calmRounds - cautiousRounds));
  }

  /**
   * A 429 or a timeout, with `inFlight` counting that call. Gives whether it is part of a run of them, and not a stray.
   * A server that answered `servedMeanwhile` calls while one timed out can answer half as many in good time, however
   * few are left in flight at the end of a step.
   */
  overloaded(inFlight: number, servedMeanwhile = 0): boolean {
    this.#note(true);
    if (this.#recent.filter(Boolean).length < 3) return false;
    this.#limit = Math.max(1, Math.min(this.value, Math.max(inFlight - 1, servedMeanwhile / 2)));
    this.#calmRounds = 0;
    return true;
  }

  rested(): void {
    this.#unqueued = [];
    this.#slowdown = 1;
  }

  #note(isOverload: boolean): void {
    this.#recent = [...this.#recent.slice(-9), isOverload];
  }
}
