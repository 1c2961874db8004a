import { createReadStream } from "node:fs";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { isRecord } from "../rubric/fields.ts";

export type Line = { number: number; bytes: number } & ({ row: Record<string, unknown> } | { error: string });

/** A file's text, piece by piece. `-` is standard input. */
export async function* readText(file: string): AsyncGenerator<string> {
  const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: false });
  try {
    for await (const bytes of file === "-" ? process.stdin : createReadStream(file))
      yield decoder.decode(bytes, { stream: true });
    yield decoder.decode();
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    throw new Error(
      code === "ERR_ENCODING_INVALID_ENCODED_DATA" ? `${file} is not UTF-8. Save it as UTF-8.` : `${file}: ${message}`,
    );
  }
}

/** Each line that is not blank, as an object or as the reason that it is not one. */
export async function* readJsonLines(file: string): AsyncGenerator<Line> {
  let number = 0;
  let isFirst = true;
  for await (const text of createInterface({
    input: Readable.from(readText(file)),
    crlfDelay: Number.POSITIVE_INFINITY,
  })) {
    number += 1;
    const line = text.trim();
    if (line === "") continue;
    if (isFirst && (line.startsWith("[") || line === "{")) {
      throw new Error(`${file} is JSON, not JSONL. Put one whole object on each line, for instance with jq -c.`);
    }
    isFirst = false;
    yield { number, bytes: Buffer.byteLength(text) + 1, ...parseLine(line) };
  }
}

function parseLine(line: string): { row: Record<string, unknown> } | { error: string } {
  try {
    const row = JSON.parse(line);
    return isRecord(row) ? { row } : { error: "It is not a JSON object." };
  } catch (error) {
    return { error: `It is not JSON: ${(error as Error).message}` };
  }
}
