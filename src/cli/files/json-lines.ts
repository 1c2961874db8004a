import type { Entry } from "./entry.ts";
import { readLines } from "./text.ts";

export type Line = Entry & { number: number; bytes: number };

/** Each line that is not blank, as a value or as the reason that it is not one. */
export async function* readJsonLines(file: string): AsyncGenerator<Line> {
  let line = 0;
  let isFirst = true;
  for await (const written of readLines(file)) {
    line += 1;
    const text = written.trim();
    if (text === "") continue;
    if (isFirst && (text.startsWith("[") || text === "{")) {
      throw new Error(
        `${file} is JSON, not JSONL. Put one whole object on each line, or import it with --format json.`,
      );
    }
    isFirst = false;
    yield { place: `line ${line}`, number: line, bytes: Buffer.byteLength(written) + 1, ...parseLine(text) };
  }
}

function parseLine(text: string): { value: unknown } | { value: undefined; error: string } {
  try {
    return { value: JSON.parse(text) };
  } catch (error) {
    return { value: undefined, error: `It is not JSON: ${(error as Error).message}` };
  }
}
