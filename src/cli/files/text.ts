import { createReadStream } from "node:fs";
import { pipeline, Readable } from "node:stream";
import split from "split2";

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

/** Sends a file's text through a parser. An error in either reaches whoever reads the result. */
export function through<T>(file: string, parser: NodeJS.ReadWriteStream): AsyncIterable<T> {
  return pipeline(Readable.from(readText(file)), parser, () => {}) as AsyncIterable<T>;
}

/** Not readline, which also ends a line at U+2028 in newer versions of Node, and reads ahead of a slow reader. */
export function readLines(file: string): AsyncIterable<string> {
  return through(file, split(/\r?\n|\r(?=[^\n])/));
}
