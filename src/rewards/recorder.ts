import { atomically, type Database } from "../db/database.ts";
import { type RubricRecord, rubricInserts } from "../db/rubrics.ts";
import { type UsageRow, usageUpserts } from "../db/usage.ts";
import { type VerdictRow, verdictUpsert } from "../db/verdicts.ts";
import type { Findings } from "../judge/verdict-reply.ts";
import { describeError, log } from "../log.ts";
import type { Account } from "./account.ts";

/** The longest that a paid verdict waits for others to share its write. */
const lingerMs = 100;
/** With one more row, at three bytes a character, this fits the 2 MB of one D1 value. */
const mostCharacters = 300_000;
const mostRubrics = 16;

interface Batch {
  verdicts: VerdictRow[];
  rubrics: RubricRecord[];
  /** Gives what is stored under each verdict's key, or undefined if D1 refused the write. */
  written: PromiseWithResolvers<Map<string, Findings> | undefined>;
  characters: number;
  isDue?: boolean;
  timer?: ReturnType<typeof setTimeout>;
}

/** Gathers an object's verdicts, rubrics and usage into few writes. A trip to D1 costs more than judging a response does. */
export class Recorder {
  readonly #accounts = new Set<Account>();
  #next?: Batch;
  #writing: Promise<unknown> = Promise.resolve();

  constructor(private readonly db: Database) {}

  /** Gives the findings that were stored first under this key, or undefined if D1 refused the write. */
  async verdict(row: VerdictRow): Promise<Findings | undefined> {
    const batch = this.#batch();
    batch.timer ??= setTimeout(() => this.flush(), lingerMs);
    batch.verdicts.push(row);
    batch.characters += JSON.stringify(row).length;
    if (isFull(batch)) this.flush();
    return (await batch.written.promise)?.get(row.key);
  }

  /** Rides with the next write, which `close` makes sure of. Gives whether it was stored. */
  async rubric(record: RubricRecord): Promise<boolean> {
    const batch = this.#batch();
    batch.rubrics.push(record);
    if (isFull(batch)) this.flush();
    return (await batch.written.promise) !== undefined;
  }

  /** From now on, each write carries what this account has spent since the last. */
  open(account: Account): void {
    this.#accounts.add(account);
  }

  async close(account: Account): Promise<void> {
    if (account.hasUnrecorded || this.#next?.rubrics.length) {
      const { written } = this.#batch();
      this.flush();
      await written.promise;
    }
    this.#accounts.delete(account);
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
    this.#next ??= { verdicts: [], rubrics: [], characters: 0, written: Promise.withResolvers() };
    return this.#next;
  }

  async #write(batch: Batch): Promise<void> {
    if (this.#next === batch) this.#next = undefined;
    if (batch.timer) clearTimeout(batch.timer);
    const { db } = this;
    const usage = [...this.#accounts].flatMap((account): UsageRow[] =>
      account.hasUnrecorded ? [account.takeUnrecorded()] : [],
    );
    try {
      const others = [...rubricInserts(db, batch.rubrics), ...usageUpserts(db, usage)];
      const [stored] = await atomically(
        db,
        batch.verdicts.length > 0 ? [verdictUpsert(db, batch.verdicts), ...others] : others,
      );
      const rows = batch.verdicts.length > 0 ? (stored as VerdictRow[]) : [];
      batch.written.resolve(new Map(rows.map(({ key, findings }) => [key, findings])));
    } catch (error) {
      log("storage_failed", { error: describeError(error) });
      batch.written.resolve(undefined);
    }
  }
}

function isFull({ characters, rubrics }: Batch): boolean {
  return characters >= mostCharacters || rubrics.length >= mostRubrics;
}
