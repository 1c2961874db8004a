import { Problem } from "../problem.ts";

const renewalMs = 10_000;

/**
 * The bytes that work in hand holds of this isolate's memory. A request whose caller has left may be dropped with no
 * `finally`, and its timers with it, so a share counts only while its timer renews it.
 */
export class Capacity {
  readonly #shares = new Set<{ bytes: number; renewed: number }>();
  #bytes = 0;

  /** Work that is alone is always let in, so that nothing within the stated limits is refused for ever. */
  async hold<T>(bytes: number, most: number, work: () => Promise<T>): Promise<T> {
    const isFull = () => this.#bytes > 0 && this.#bytes + bytes > most;
    if (isFull()) for (const share of this.#shares) if (share.renewed < Date.now() - 3 * renewalMs) this.#free(share);
    if (isFull()) throw new Problem("overloaded", "The service holds as much work as it can. Send this again shortly.");

    const share = { bytes, renewed: Date.now() };
    this.#shares.add(share);
    this.#bytes += bytes;
    const renewal = setInterval(() => Object.assign(share, { renewed: Date.now() }), renewalMs);
    try {
      return await work();
    } finally {
      clearInterval(renewal);
      this.#free(share);
    }
  }

  #free(share: { bytes: number; renewed: number }): void {
    if (this.#shares.delete(share)) this.#bytes -= share.bytes;
  }
}
