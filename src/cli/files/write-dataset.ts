import { createWriteStream, renameSync, rmSync } from "node:fs";
import { pipeline } from "node:stream/promises";
import { looksLikeJson } from "../../core/rubric/fields.ts";
import { withoutMembers } from "../../core/rubric/made-from.ts";
import { type Row, toJsonLines } from "../../core/sets/set.ts";
import { isTextOnly, textOf } from "../../core/transcript/conversation.ts";
import { toCell } from "./spreadsheet-cells.ts";

type Pages = AsyncIterable<Row[]>;

const writers = {
  jsonl: (file: string, pages: Pages) => pipeline(jsonLines(pages), createWriteStream(file)),
  csv: (file: string, pages: Pages) => pipeline(csvLines(pages), createWriteStream(file)),
  parquet: async (file: string, pages: Pages) => (await import("./write-parquet.ts")).writeParquet(file, pages),
};

export const exportFormats = Object.keys(writers) as (keyof typeof writers)[];

/** The file appears only when it is whole, so a failed export leaves an earlier one as it was. */
export async function writeDataset(file: string, format: keyof typeof writers, pages: Pages): Promise<void> {
  const partial = `${file}.${process.pid}.partial`;
  try {
    await writers[format](partial, pages);
    renameSync(partial, file);
  } finally {
    rmSync(partial, { force: true });
  }
}

export async function* jsonLines(pages: Pages): AsyncGenerator<string> {
  for await (const rows of pages) yield toJsonLines(rows);
}

async function* csvLines(pages: Pages): AsyncGenerator<string> {
  const { stringify } = await import("csv-stringify/sync");
  let item = 0;
  for await (const rows of pages) {
    const isFirst = item === 0;
    const records = rows.flatMap((row) => toRecords(row, ++item));
    const cells = records.map((record) =>
      Object.values(record).map((value) => (value === undefined ? null : toCell(value))),
    );
    if (isFirst) cells.unshift(Object.keys(records[0] ?? {}));
    // Excel takes a file for UTF-8 only with a byte order mark. Quotes keep a ";" from starting a cell in other locales.
    yield stringify(cells, { bom: isFirst, quoted_string: true, record_delimiter: "windows" });
  }
}

/** One record for each criterion. What belongs to the whole rubric, or to a dimension, is written once. */
function toRecords(
  { id, rubric_id, compilation_id, prompt, rubric, reference, tags, origin, compilation_origin }: Row,
  item: number,
): object[] {
  const [only] = prompt;
  const text = prompt.length === 1 && only?.role === "user" && isTextOnly(only) ? textOf(only) : undefined;
  const isPlain = text !== undefined && !/^\s|\s$|\r/.test(text) && !looksLikeJson(text);
  return (rubric?.criteria ?? [undefined]).map((criterion, index) => {
    const once = <T>(value: T) => (index === 0 ? value : undefined);
    const number = rubric?.dimensions?.findIndex(({ criteria }) => criteria.includes(index)) ?? -1;
    const dimension = rubric?.dimensions?.[number];
    const opened = dimension?.criteria[0] === index ? dimension : undefined;
    return {
      rubric_number: item,
      prompt: once(isPlain ? text : prompt),
      criterion: criterion?.text,
      weight: criterion?.weight,
      category: criterion?.category,
      title: criterion?.title,
      tags: criterion?.tags,
      rule: criterion?.rule,
      scale: criterion?.scale,
      veto: criterion?.veto,
      dimension_number: dimension && number + 1,
      dimension: dimension?.name,
      dimension_description: opened?.description,
      failure_clause: opened?.failure_clause,
      weighting: once(rubric?.weighting),
      reference: once(reference),
      prompt_id: once(id),
      prompt_tags: once(tags),
      rubric_id: once(rubric_id),
      origin: once(origin),
      compilation_origin: once(compilation_origin),
      compilation_id: once(compilation_id),
      made_from: opened?.made_from && withoutMembers(opened.made_from),
    };
  });
}
