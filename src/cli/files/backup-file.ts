import { createReadStream, createWriteStream, linkSync, rmSync } from "node:fs";
import { pipeline as pipe } from "node:stream";
import { pipeline } from "node:stream/promises";
import { createGunzip, createGzip } from "node:zlib";
import split from "split2";
import { version } from "../../../package.json";
import type { Body } from "../../client/index.ts";

type Page = Body<"restoreRows">;

/** A backup is gzipped JSONL: this line, and then a page of one table on each. */
const heading = { format: "rubricate-backup", format_version: 1, version };

/** The file appears only once it is whole, and never replaces another. It holds share links, so only its owner can read it. */
export async function writeBackup(file: string, pages: AsyncIterable<Page>): Promise<void> {
  const draft = `${file}.${process.pid}.part`;
  async function* lines(): AsyncGenerator<string> {
    yield `${JSON.stringify(heading)}\n`;
    for await (const page of pages) yield `${JSON.stringify(page)}\n`;
  }
  process.once("exit", () => rmSync(draft, { force: true })).once("SIGINT", () => process.exit(130));
  await pipeline(lines, createGzip(), createWriteStream(draft, { mode: 0o600, flush: true }));
  linkSync(draft, file);
}

/** gzip's own checksum catches a file that is cut or damaged, but only at its end. */
export async function* readBackup(file: string): AsyncGenerator<Page> {
  let isFirst = true;
  try {
    for await (const line of pipe(createReadStream(file), createGunzip(), split(JSON.parse), () => {})) {
      if (!isFirst) yield line;
      else if (line.format !== heading.format) throw new Error("it has no heading");
      else if (line.format_version > heading.format_version) throw new Error(`it needs version ${line.version}`);
      isFirst = false;
    }
    if (isFirst) throw new Error("it is empty");
  } catch (error) {
    throw new Error(`${file} cannot be read as a backup: ${(error as Error).message}.`);
  }
}
