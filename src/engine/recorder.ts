import type { Deferred } from "../core/async/deferred.ts";
import { deferred } from "../core/async/deferred.ts";
import { describeError, log } from "../core/log.ts";
import type { RubricRecord } from "../core/rubric/record.ts";
import type { Findings, VerdictRow } from "../core/scoring/verdict.ts";
import type { UsageRow } from "../core/usage.ts";
import { byPayer } from "../core/usage.ts";
import type { Account } from "./account.ts";
import type { Store } from "./ports.ts";

/** The longest that a paid verdict waits for others to share its write. */
const lingerMs = 100;
/** With one more row, at three bytes a character, this fits the 2 MB of one D1 value. */
const mostCharacters = 300_000;

interface Batch {
  verdicts: VerdictRow[];
  rubrics: RubricRecord[];
  /** Gives what is stored under each verdict's key, or undefined if D1 refused the write. */
  written: Deferred<Map<string, Findings> | undefined>;
  characters: number;
  isDue?: boolean;
  timer?: ReturnType<typeof setTimeout>;
}

/** Gathers an object's verdicts, rubrics and usage into few writes. A trip to D1 costs more than judging a response does. */
export class Recorder {
  /** Each open account, with the write that its rubric rides on. */
  readonly #accounts = new Map<Account, Batch | undefined>();
  /** Usage that D1 refused. It rides with the next write. */
  #owed: UsageRow[] = [];
  #next?: Batch;
  #writing: Promise<unknown> = Promise.resolve();

  constructor(private readonly store: Store) {}

  /** Gives the findings that were stored first under this key, or undefined if D1 refused the write. */
  async verdict(row: VerdictRow): Promise<Findings | undefined> {
    const batch = this.#batch();
    batch.timer ??= setTimeout(() => this.flush(), lingerMs);
    batch.verdicts.push(row);
    batch.characters += JSON.stringify(row).length;
    if (isFull(batch)) this.flush();
    return (await batch.written.promise)?.get(row.key);
  }

  /** Rides with the next write, which closing the account makes sure of. */
  rubric(record: RubricRecord, account: Account): void {
    const batch = this.#batch();
    batch.rubrics.push(record);
    batch.characters += JSON.stringify(record).length;
    this.#accounts.set(account, batch);
    if (isFull(batch)) this.flush();
  }

  /** From now on, each write carries what this account has spent since the last. */
  open(account: Account): void {
    this.#accounts.set(account, undefined);
  }

  /** Gives whether the account's rubric and its last spending were stored. */
  async close(account: Account): Promise<boolean> {
    const batches = [this.#accounts.get(account), account.hasUnrecorded ? this.#batch() : undefined];
    if (this.#next && batches.includes(this.#next)) this.flush();
    const stored = await Promise.all(batches.flatMap((batch) => batch?.written.promise ?? []));
    this.#accounts.delete(account);
    return !stored.includes(undefined);
  }

  flush(): void {
    const batch = this.#next;
    if (!batch) return;
    if (isFull(batch)) this.#next = undefined;
    // Until the write before it returns, the batch stays open to more rows.
    if (batch.isDue) return;
    batch.isDue = true;
    this.#writing = this.#writing.then(() => this.#write(batch));
  }

  #batch(): Batch {
    this.#next ??= { verdicts: [], rubrics: [], characters: 0, written: deferred() };
    return this.#next;
  }

  async #write(batch: Batch): Promise<void> {
    if (this.#next === batch) this.#next = undefined;
    if (batch.timer) clearTimeout(batch.timer);
    const fresh = [...this.#accounts.keys()].flatMap((account) =>
      account.hasUnrecorded ? account.takeUnrecorded() : [],
    );
    const usage = byPayer([...this.#owed.splice(0), ...fresh]);
    try {
      const rows = await this.store.write({ verdicts: batch.verdicts, rubrics: batch.rubrics, usage });
      batch.written.resolve(new Map(rows.map(({ key, findings }) => [key, findings])));
    } catch (error) {
      log("storage_failed", { error: describeError(error) });
      this.#owed = usage;
      batch.written.resolve(undefined);
    }
  }
}

function isFull({ characters }: Batch): boolean {
  return characters >= mostCharacters;
}
