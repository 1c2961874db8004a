import { Problem } from "../problem.ts";

/** Lets callers who want the same thing at the same time share one piece of work. */
export class SharedWork<T> {
  readonly #inFlight = new Map<string, Promise<T>>();

  once(key: string, work: () => Promise<T>): Promise<T> {
    const others = this.#inFlight.get(key);
    if (others) {
      return others.catch((error) => {
        // The budget was that of whoever started the work, and ours may be whole.
        if (error instanceof Problem && error.code === "budget_spent") return this.once(key, work);
        throw error;
      });
    }
    const ours = work().finally(() => this.#inFlight.delete(key));
    this.#inFlight.set(key, ours);
    return ours;
  }
}
