import { statSync } from "node:fs";
import { Readable } from "node:stream";
import { RubricateError } from "../../client/index.ts";
import { Problem } from "../../core/problem.ts";
import { isRecord } from "../../core/validate.ts";
import { type Line, readJsonLines } from "../files/json-lines.ts";
import { plain, printJson, progressBar } from "../terminal/output.ts";

export interface RowWork<T> {
  concurrency: number;
  json?: boolean;
  send(row: Record<string, unknown>): Promise<T>;
  /** Called in the file's order. */
  take(result: T, line: number, row: Record<string, unknown>): void;
}

/** Codes that are about one row. Any other would fail every row alike, so it stops the command. */
const rowFaults = [
  "invalid_request",
  "invalid_rubric",
  "too_large",
  "not_found",
  "thinking_unclear",
  "compilation_failed",
  "generation_failed",
];

export function isRowFault(error: unknown): error is RubricateError {
  if (!(error instanceof RubricateError)) return false;
  const isAboutOptions = /^\/(?!groups|prompt|rubric|reference|thinking)/.test(error.pointer ?? "");
  return rowFaults.includes(error.code) && !isAboutOptions;
}

/** Sends each line of a JSONL file, several at once. A bad line is reported, the rest go on, and the exit code is 1. */
export async function eachRow<T>(file: string, work: RowWork<T>): Promise<void> {
  const attempt = async (line: Line) => {
    const row = line.value;
    if (!isRecord(row)) return { line, error: line.error ?? "It is not a JSON object." };
    try {
      return { line, row, result: await work.send(row) };
    } catch (error) {
      if (error instanceof Problem) return { line, error: error.message };
      if (!isRowFault(error)) throw error;
      return { line, error: error.message.replace(/^groups\[0\]\./, "") };
    }
  };

  const bar = progressBar("{rows} lines");
  // Rows printed to the same terminal would tear the bar, and show progress themselves.
  const size =
    file === "-" || (work.json && process.stdout.isTTY) ? 0 : (statSync(file, { throwIfNoEntry: false })?.size ?? 0);
  if (size > 0) bar.start(size, 0, { rows: 0 });
  let rows = 0;
  const rejections: string[] = [];
  try {
    const outcomes: AsyncIterable<Awaited<ReturnType<typeof attempt>>> = Readable.from(readJsonLines(file)).map(
      attempt,
      {
        concurrency: work.concurrency,
      },
    );
    for await (const { line, row, result, error } of outcomes) {
      if (row) work.take(result as T, line.number, row);
      else {
        rejections.push(`line ${line.number}: ${plain(error ?? "")}`);
        if (work.json) printJson({ line: line.number, error });
      }
      bar.increment(line.bytes, { rows: ++rows });
    }
  } finally {
    bar.stop();
    for (const rejection of rejections) console.error(rejection);
  }
  if (rows === 0) throw new Error(`${file} is empty.`);
  if (rejections.length > 0) process.exitCode = 1;
}
