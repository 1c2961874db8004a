export const windowSize = 200;
export const failuresAllowed = 10;

/** Far more than one step holds, so that a slow failure still finds its neighbours. */
const remembered = 20_000;

/**
 * Counts failures among a run's latest responses. They are ordered by arrival: failures finish last, because of their
 * retries, so in order of finishing even a few would crowd the end of a large step.
 */
export class FailureWindow {
  constructor(private readonly storage: SyncKvStorage) {}

  /** Numbers the next `count` responses, and gives the first number. */
  enter(count: number): number {
    const first = this.storage.get<number>("responses") ?? 0;
    this.storage.put("responses", first + count);
    return first;
  }

  /** Records these responses as failed, and gives the failures among the 200 that end with the last of them. */
  record(numbers: number[]): number {
    const last = Math.max(...numbers);
    const earlier = this.storage.get<number[]>("failed") ?? [];
    const failed = [...earlier, ...numbers].filter((number) => number > last - remembered).slice(-4000);
    this.storage.put("failed", failed);
    return failed.filter((number) => number > last - windowSize && number <= last).length;
  }
}
