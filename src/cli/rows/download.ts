import { createWriteStream, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { rowCountHeader } from "../../core/sets/set.ts";

export interface Source {
  file: string;
  /** How many rows a share said that it has. */
  rows?: number;
}

/** Gives a local file for a path or a URL. The command fetches it, so the service never follows a user's link. */
export async function withSource<T>(source: string, work: (source: Source) => Promise<T>): Promise<T> {
  if (!/^https?:\/\//i.test(source)) return work({ file: source });
  const response = await fetch(source).catch((error) => {
    throw new Error(`The link could not be fetched: ${error.cause?.code ?? error.message}.`);
  });
  if (!response.ok || !response.body) {
    throw new Error(
      `The link answered ${response.status}.${response.status === 404 ? " If it is a share, it was revoked or is mistyped." : ""}`,
    );
  }
  const given = /filename\*=UTF-8''([^;]+)/.exec(response.headers.get("content-disposition") ?? "")?.[1];
  const name = basename(decodeURIComponent(given ?? new URL(source).pathname)).replace(/[^\p{L}\p{N}_. -]/gu, "_");
  const folder = mkdtempSync(join(tmpdir(), "rubricate-"));
  try {
    const file = join(folder, name || "download");
    await pipeline(response.body, createWriteStream(file));
    return await work({ file, rows: Number(response.headers.get(rowCountHeader)) || undefined });
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
