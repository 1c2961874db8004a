import { deferred } from "../../core/async/deferred.ts";

/** How long a prefix is taken to stay in the judge's cache. */
const warmMs = 60_000;

export type Priming = { isPrimer: true; warmed(): void } | { isPrimer: false; warm: Promise<void> };

/** The first call with a prefix primes the judge's cache, and the others can wait until it has. */
export class Primers {
  readonly #byPrefix = new Map<string, { warm: Promise<void>; since: number }>();

  join(prefix: string): Priming {
    const now = Date.now();
    for (const [key, { since }] of this.#byPrefix) {
      if (since > now - warmMs) break;
      this.#byPrefix.delete(key);
    }
    const earlier = this.#byPrefix.get(prefix);
    if (earlier) return { isPrimer: false, warm: earlier.warm };
    const { promise, resolve } = deferred<void>();
    this.#byPrefix.set(prefix, { warm: promise, since: now });
    return { isPrimer: true, warmed: resolve };
  }
}
