import { asyncBufferFromFile, parquetMetadataAsync, parquetReadObjects } from "hyparquet";
import { compressors } from "hyparquet-compressors";
import { isRecord } from "../../core/validate.ts";
import type { Entry } from "./entry.ts";

/** One row group is in memory at a time. */
export async function* readParquet(path: string): AsyncGenerator<Entry> {
  const file = await asyncBufferFromFile(path);
  const metadata = await parquetMetadataAsync(file).catch((error) => {
    throw new Error(`${path} is not a whole Parquet file: ${error.message}`);
  });
  let rowStart = 0;
  for (const group of metadata.row_groups) {
    const rowEnd = rowStart + Number(group.num_rows);
    for (const row of await parquetReadObjects({ file, metadata, compressors, rowStart, rowEnd })) {
      yield { place: `row ${++rowStart}`, value: withoutBigInts(row) };
    }
  }
}

/** A 64-bit column arrives as BigInt. One too large for a number is an id, and keeps its digits as text. */
function withoutBigInts(value: unknown): unknown {
  if (typeof value === "bigint") return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  if (Array.isArray(value)) return value.map(withoutBigInts);
  return isRecord(value)
    ? Object.fromEntries(Object.entries(value).map(([key, each]) => [key, withoutBigInts(each)]))
    : value;
}
