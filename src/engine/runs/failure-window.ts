import type { KeyValue } from "../../core/key-value.ts";

export const windowSize = 200;
export const failuresAllowed = 10;

/** What identifies a response that failed, and its number in order of arrival. */
export type Failed = [key: string, number: number];

/** Far more than one step holds, so that a slow failure still finds its neighbours. */
const remembered = 20_000;

/**
 * Counts failures among a run's latest responses. They are ordered by arrival: failures finish last, because of their
 * retries, so in order of finishing even a few would crowd the end of a large step.
 */
export class FailureWindow {
  constructor(private readonly storage: KeyValue) {}

  /** Numbers the next `count` responses, and gives the first number. */
  enter(count: number): number {
    const first = this.storage.get<number>("responses") ?? 0;
    this.storage.put("responses", first + count);
    return first;
  }

  /** Records failures, and gives the most that any 200 responses ending in one of them hold. A resent one counts once. */
  record(fresh: Failed[]): number {
    const oldest = Math.max(...fresh.map(([, number]) => number)) - remembered;
    const failed = [...new Map([...(this.storage.get<Failed[]>("failed") ?? []), ...fresh])]
      .filter(([, number]) => number > oldest)
      .slice(-4000);
    this.storage.put("failed", failed);
    return Math.max(
      ...fresh.map(([, last]) => failed.filter(([, number]) => number > last - windowSize && number <= last).length),
    );
  }
}
