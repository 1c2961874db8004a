import { JSONParser } from "@streamparser/json";
import { entriesOfDocument } from "./document.ts";
import type { Entry } from "./entry.ts";
import { readText } from "./text.ts";

/** A list is read an item at a time. Objects, one or several in a row, are read whole. */
export async function* readJson(file: string): AsyncGenerator<Entry> {
  const values: unknown[] = [];
  let parser: JSONParser | undefined;
  let isList = false;
  let count = 0;
  for await (const piece of readText(file)) {
    if (!parser && piece.trim() === "") continue;
    if (!parser) {
      isList = piece.trimStart().startsWith("[");
      parser = new JSONParser({ paths: [isList ? "$.*" : "$"], keepStack: false, separator: "" });
      parser.onValue = ({ value }) => values.push(value);
    }
    explained(file, count + values.length, () => parser?.write(piece));
    for (const value of values.splice(0)) {
      const place = `item ${++count}`;
      yield* isList ? [{ place, value }] : entriesOfDocument(value, place);
    }
  }
  explained(file, count, () => parser?.isEnded || parser?.end());
}

function explained(file: string, itemsRead: number, parse: () => void): void {
  try {
    parse();
  } catch (error) {
    const cause = (error as Error).message.replace(/ (at position|in state) .*/s, "");
    throw new Error(
      `${file} is not valid JSON, in item ${itemsRead + 1}: ${cause}. JSON has no comments, single quotes or trailing commas.`,
    );
  }
}
