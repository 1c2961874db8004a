import type { Database } from "../db/database.ts";
import { findItems, inRange } from "../db/sets.ts";
import { findLiveShare } from "../db/shares.ts";
import { limits } from "../limits.ts";
import { Problem } from "../problem.ts";
import { type Row, rowOf, toJsonLines } from "./shapes.ts";

/** What the holder of a link may see. */
export interface SharedSet {
  name: string;
  items: number;
  sharedAt: number;
  rows(start: number, limit: number): Promise<Row[]>;
}

/** Reads D1 every time, so that revoking takes effect at once. */
export async function openShare(db: Database, token: string): Promise<SharedSet> {
  const found = await findLiveShare(db, token);
  if (!found) throw new Problem("not_found", "This link is unknown or was revoked. Ask its owner for a new one.");
  const { shares: share, sets: set } = found;
  return {
    name: set.name,
    items: set.items,
    sharedAt: share.created_at,
    async rows(start, limit) {
      const items = await findItems(db, { where: inRange(set.id, start, limit), limit, version: share.version });
      return items.map((item) => rowOf(share.with_references ? item : { ...item, reference: undefined }));
    },
  };
}

/** Reads a page at a time, only as fast as the reader takes it. */
export function streamJsonLines(set: SharedSet): ReadableStream<Uint8Array> {
  const encoder = new TextEncoder();
  let start = 0;
  return new ReadableStream({
    async pull(stream) {
      const rows = await set.rows(start, limits.rowsPerRequest);
      start += limits.rowsPerRequest;
      stream.enqueue(encoder.encode(toJsonLines(rows)));
      if (start >= set.items) stream.close();
    },
  });
}
