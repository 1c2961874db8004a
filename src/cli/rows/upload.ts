import { type Reply, type Rubricate, RubricateError } from "../../client/index.ts";
import { limits } from "../../core/limits.ts";
import type { Row } from "../../core/sets/set.ts";

const batchBytes = 1_000_000;

/** Stores rows as a new set, whole or not at all. The next batch is read while the last is being stored. */
export async function uploadSet(
  client: Rubricate,
  names: Iterable<string>,
  rows: AsyncIterable<Row>,
): Promise<Reply<"finishSet">> {
  const { id } = await createUnderFreeName(client, names);
  let sending: Promise<unknown> = Promise.resolve();
  try {
    let start = 0;
    for await (const batch of batchesOf(rows)) {
      if (start + batch.length > limits.setRows)
        throw new Error(`A set may hold ${limits.setRows} rows. Split the file.`);
      await sending;
      sending = client.putRows(id, { start, rows: batch });
      sending.catch(() => undefined);
      start += batch.length;
    }
    await sending;
    if (start === 0) throw new Error("No row could be imported.");
    return await client.finishSet(id, { items: start });
  } catch (error) {
    await sending.catch(() => undefined);
    await client.deleteSet(id).catch(() => undefined);
    throw error;
  }
}

async function createUnderFreeName(client: Rubricate, names: Iterable<string>): Promise<Reply<"createSet">> {
  let refusal: unknown;
  for (const name of names) {
    try {
      return await client.createSet({ name });
    } catch (error) {
      if (!(error instanceof RubricateError && error.code === "conflict")) throw error;
      refusal = error;
    }
  }
  throw refusal;
}

export async function* batchesOf<T>(rows: AsyncIterable<T>): AsyncGenerator<T[]> {
  let batch: T[] = [];
  let bytes = 0;
  for await (const row of rows) {
    batch.push(row);
    bytes += JSON.stringify(row).length;
    if (bytes < batchBytes && batch.length < limits.rowsPerRequest) continue;
    yield batch;
    batch = [];
    bytes = 0;
  }
  if (batch.length > 0) yield batch;
}
