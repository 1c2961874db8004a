import { limits } from "../../core/limits.ts";
import { Problem } from "../../core/problem.ts";
import { type Row, rowOf, toJsonLines } from "../../core/sets/set.ts";
import type { Database } from "../../store/database.ts";
import { atPositions, findItems, inRange, type Search, type SetRecord, searchItems } from "../../store/sets.ts";
import { findLiveShare, type ShareRecord } from "../../store/shares.ts";

const rowsPerPage = 20;

export interface PageOfRows {
  rows: { position: number; row: Row }[];
  matches: number;
  /** From 1. */
  page: number;
  pages: number;
}

/** A set as its owner sees it or, given a share, as the holder of that link may. */
export class SetReader {
  constructor(
    private readonly db: Database,
    readonly set: Pick<SetRecord, "id" | "name" | "items">,
    private readonly share?: ShareRecord,
  ) {}

  async rows(start: number, limit: number): Promise<Row[]> {
    return (await this.#find(inRange(this.set.id, start, limit), limit)).map(({ row }) => row);
  }

  /** A page past the end gives the last one. */
  async page(wanted: number, search: Search): Promise<PageOfRows> {
    const { id, items } = this.set;
    const found = search.words.length > 0 ? await searchItems(this.db, id, search, this.share?.version) : undefined;
    const matches = found?.length ?? items;
    const pages = Math.max(1, Math.ceil(matches / rowsPerPage));
    const page = Math.min(wanted, pages);
    const start = (page - 1) * rowsPerPage;
    const where = found ? atPositions(id, found.slice(start, start + rowsPerPage)) : inRange(id, start, rowsPerPage);
    return { rows: await this.#find(where, rowsPerPage), matches, page, pages };
  }

  /** Reads a batch at a time, only as fast as the reader takes it. */
  jsonLines(): ReadableStream<Uint8Array> {
    const encoder = new TextEncoder();
    let start = 0;
    return new ReadableStream({
      pull: async (stream) => {
        const rows = await this.rows(start, limits.rowsPerRequest);
        start += limits.rowsPerRequest;
        stream.enqueue(encoder.encode(toJsonLines(rows)));
        if (start >= this.set.items) stream.close();
      },
    });
  }

  async #find(where: ReturnType<typeof inRange>, limit: number): Promise<PageOfRows["rows"]> {
    const items = await findItems(this.db, { where, limit, version: this.share?.version });
    const withReferences = this.share?.with_references ?? true;
    return items.map((item) => ({
      position: item.position,
      row: rowOf(withReferences ? item : { ...item, reference: undefined }),
    }));
  }
}

/** Reads D1 every time, so that revoking takes effect at once. */
export async function openShare(db: Database, token: string): Promise<{ reader: SetReader; share: ShareRecord }> {
  const found = await findLiveShare(db, token);
  if (!found) throw new Problem("not_found", "This link is unknown or was revoked. Ask its owner for a new one.");
  return { reader: new SetReader(db, found.sets, found.shares), share: found.shares };
}
