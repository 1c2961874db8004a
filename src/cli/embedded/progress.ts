import { progressBar } from "../terminal/output.ts";

export type Advance = (bytes: number) => void;

export function describeSize(bytes: number): string {
  return bytes >= 1e9 ? `${(bytes / 1e9).toFixed(2)} GB` : `${Math.ceil(bytes / 1e6)} MB`;
}

/** Shows a bar in a terminal. A log gets a line for each quarter instead, since this work takes minutes. */
export async function withProgress(title: string, total: number, work: (advance: Advance) => Promise<void>) {
  console.error(title);
  const started = performance.now();
  const bar = progressBar("{value}/{total} MB");
  bar.start(Math.ceil(total / 1e6), 0);
  const quarters = (bytes: number) => Math.floor((4 * bytes) / total);
  let done = 0;
  try {
    await work((bytes) => {
      const before = quarters(done);
      done += bytes;
      bar.update(Math.floor(done / 1e6));
      if (!process.stderr.isTTY && quarters(done) > before && done < total) console.error(`  ${25 * quarters(done)}%`);
    });
  } finally {
    bar.stop();
  }
  console.error(`  done in ${Math.round((performance.now() - started) / 1000)} s`);
}
