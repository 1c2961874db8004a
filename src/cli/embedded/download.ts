import { createHash } from "node:crypto";
import { createReadStream, existsSync, mkdirSync, readdirSync, renameSync, rmSync, statSync } from "node:fs";
import { open } from "node:fs/promises";
import { join } from "node:path";
import type { HubFile } from "./hub.ts";
import { type Advance, describeSize, withProgress } from "./progress.ts";

const sizeOf = (path: string) => statSync(path, { throwIfNoEntry: false })?.size ?? 0;

/** Named for the content, so that a repository that changes between two runs never gets its versions mixed. */
export function downloadPath(folder: string, { id }: HubFile): string {
  return join(folder, encodeURIComponent(id));
}

/** Each file gets its `downloadPath` only when it is whole and checked. Until then it is a part, from which we resume. */
export async function download(title: string, files: HubFile[], folder: string): Promise<void> {
  mkdirSync(folder, { recursive: true });
  const paths = files.map((file) => downloadPath(folder, file));
  for (const path of readdirSync(folder).map((name) => join(folder, name)))
    if (!paths.includes(path.replace(/\.part$/, ""))) rmSync(path);

  const total = files.reduce((sum, { size }) => sum + size, 0);
  const held = paths.reduce((sum, path) => sum + sizeOf(path) + sizeOf(`${path}.part`), 0);
  const resumed = held > 0 ? `, resuming after ${describeSize(held)}` : "";
  await withProgress(`Downloading ${title}: ${describeSize(total)}${resumed}`, total, async (advance) => {
    advance(held);
    for (const file of files) {
      const path = downloadPath(folder, file);
      if (existsSync(path)) continue;
      const digest = await fill(`${path}.part`, file, advance);
      verify(`${path}.part`, file, digest);
      renameSync(`${path}.part`, path);
    }
  });
}

/** Gives the file's SHA-256. It hashes what arrives, since reading gigabytes again would leave the progress standing. */
async function fill(part: string, file: HubFile, advance: Advance): Promise<string> {
  const hash = createHash("sha256");
  let hashed = 0;
  const take = (chunk: Uint8Array) => {
    hash.update(chunk);
    hashed += chunk.length;
  };
  const handle = await open(part, "a");
  try {
    for (;;) {
      // What an earlier run left, or a write that failed part way.
      for await (const chunk of createReadStream(part, { start: hashed, highWaterMark: 2 ** 20 })) take(chunk);
      const start = hashed;
      if (start >= file.size) break;
      let cause = "nothing was sent";
      try {
        for await (const chunk of gathered(file.streamFrom(start))) {
          await handle.appendFile(chunk);
          take(chunk);
          advance(chunk.length);
        }
      } catch (error) {
        cause = error instanceof Error ? error.message : String(error);
      }
      // A connection that brought something is worth another. One that brought nothing ends the attempt.
      if (sizeOf(part) === start)
        throw new Error(`The download of ${file.path} stopped (${cause}). Run the command again to resume it.`);
    }
    await handle.sync();
    return hash.digest("hex");
  } finally {
    await handle.close();
  }
}

/** The network gives some 16 kB at a time, and on a busy machine a write for each would set the pace. */
async function* gathered(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  let held: Uint8Array[] = [];
  let size = 0;
  const release = () => {
    const whole = Buffer.concat(held);
    [held, size] = [[], 0];
    return whole;
  };
  try {
    for await (const chunk of chunks) {
      held.push(chunk);
      size += chunk.length;
      if (size >= 2 ** 22) yield release();
    }
  } finally {
    // Also when the connection breaks, so that nothing that arrived is asked for again.
    if (size > 0) yield release();
  }
}

function verify(part: string, { path, size, sha256 }: HubFile, digest: string): void {
  if (sizeOf(part) === size && (!sha256 || digest === sha256)) return;
  rmSync(part);
  throw new Error(`${path} arrived damaged, and was deleted. Run the command again.`);
}
