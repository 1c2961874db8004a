/** A call that has gone quiet. */
export interface Suspect {
  bytes: number;
  ageMs: number;
  silentMs: number;
  isHedge: boolean;
}

const remembered = 16;
const leastPatienceMs = 500;
/** How long a call waits when no other call shows whether the judge is well. */
const lonePatienceMs = 15_000;
/** Each finished call earns this much of a hedge, so hedges add at most 5% to the calls. */
const creditPerCall = 0.05;
const mostCredit = 64;

/** Tells a stalled call from one that is queueing, by how long the calls around it were silent. */
export class Stragglers {
  #recent: { silentMs: number; bytes: number }[] = [];
  #lastFinish = 0;
  /** When the latest-sent of the finished calls was sent. */
  #frontier = 0;
  #credit = 2;

  finished(call: { ms: number; silentMs: number; bytes: number }, now: number): void {
    this.#recent = [...this.#recent.slice(1 - remembered), call];
    this.#lastFinish = now;
    this.#frontier = Math.max(this.#frontier, now - call.ms);
    this.#credit = Math.min(mostCredit, this.#credit + creditPerCall);
  }

  /** A long silence for a sound call. The very longest is left out, since it may have been a stall. */
  get usualSilenceMs(): number | undefined {
    return this.#recent.length < remembered ? undefined : this.#silences()[1];
  }

  /** The soonest that a call is worth asking about. */
  get patienceMs(): number {
    return Math.max(leastPatienceMs, 2 * (this.usualSilenceMs ?? 1000));
  }

  /** Gives 0 to hedge the call now, or else how long until it should ask again. */
  examine({ bytes, ageMs, silentMs, isHedge }: Suspect, now: number): number {
    const later = Math.max(leastPatienceMs, ageMs / 4);
    if (this.usualSilenceMs === undefined || this.#credit < 1) return later;
    const sent = now - ageMs;
    const patience = this.patienceMs * Math.max(1, bytes / Math.max(...this.#recent.map((call) => call.bytes)));

    // A queue serves in order, so a call is not in one once a call sent well after it has finished.
    const isOvertaken = this.#frontier > sent + patience / 2;
    const hasCompany = isHedge || (this.#lastFinish > sent && this.#frontier > sent - patience);
    const quietMs = isOvertaken ? silentMs : Math.min(silentMs, now - this.#lastFinish);
    const allowed = isOvertaken
      ? patience
      : Math.max(patience, 2 * (this.#silences()[0] ?? 0), hasCompany ? 0 : lonePatienceMs);
    if (quietMs < allowed) return Math.min(later, Math.max(50, allowed - quietMs));
    this.#credit -= 1;
    return 0;
  }

  #silences(): number[] {
    return this.#recent.map(({ silentMs }) => silentMs).sort((a, b) => b - a);
  }
}
