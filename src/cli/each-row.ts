import { statSync } from "node:fs";
import { Readable } from "node:stream";
import { SingleBar } from "cli-progress";
import { RubricateError } from "../client/index.ts";
import { type Line, readJsonLines } from "./json-lines.ts";
import { plain, printJson } from "./output.ts";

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

/** Sends each line of a JSONL file, several at once. A bad line is reported, the rest go on, and the exit code is 1. */
export async function eachRow<T>(file: string, work: RowWork<T>): Promise<void> {
  const attempt = async (line: Line) => {
    if ("error" in line) return { line, error: line.error };
    try {
      return { line, row: line.row, result: await work.send(line.row) };
    } catch (error) {
      const aboutOptions =
        error instanceof RubricateError && /^\/(?!groups|prompt|rubric|reference|thinking)/.test(error.pointer ?? "");
      if (!(error instanceof RubricateError) || !rowFaults.includes(error.code) || aboutOptions) throw error;
      return { line, error: error.message.replace(/^groups\[0\]\./, "") };
    }
  };

  const bar = new SingleBar({
    format: "{bar} {percentage}% | {rows} lines | {eta_formatted} left",
    clearOnComplete: true,
    noTTYOutput: false,
  });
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
