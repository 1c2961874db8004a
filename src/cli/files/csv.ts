import { type Options, parse } from "csv-parse";
import { parse as parseText } from "csv-parse/sync";
import { plainName } from "../../core/rubric/fields.ts";
import { textNames, weightNames } from "../../core/rubric/read-criterion.ts";
import { promptNames, referenceNames } from "../../core/rubric/read-row.ts";
import { listNames } from "../../core/rubric/read-rubric.ts";
import type { Entry } from "./entry.ts";
import { fromCell } from "./spreadsheet-cells.ts";
import { readText, through } from "./text.ts";

const knownColumns = [...promptNames, ...listNames, ...textNames, ...weightNames, ...referenceNames, "id", "category"];

function dialect(delimiter: string): Options {
  return { delimiter, ltrim: delimiter !== "\t", relax_column_count: true, record_delimiter: ["\r\n", "\n", "\r"] };
}

/** `mapped` has the columns that the user named. */
export async function* readCsv(file: string, mapped: string[]): AsyncGenerator<Entry> {
  const { delimiter, row: headerRow, columns } = await findHeader(file, [...knownColumns, ...mapped]);
  let row = 0;
  let isStrictlyValid = false;
  try {
    for await (const cells of through<string[]>(file, parse({ ...dialect(delimiter), relax_quotes: true }))) {
      // A stray quote inside one line is text. One that swallows line ends has swallowed rows, and strict parsing throws.
      if (!isStrictlyValid && cells.some((cell) => cell.startsWith('"') && /[\r\n]/.test(cell))) {
        for await (const _ of through(file, parse(dialect(delimiter))));
        isStrictlyValid = true;
      }
      row += 1;
      const isHeader = columns.every((column, index) => column === plainName(cells[index] ?? ""));
      if (row <= headerRow || isHeader || cells.every((cell) => cell.trim() === "")) continue;
      // Most cells of a wide sheet are empty. An empty criterion still shows what kind of sheet this is.
      const value: Record<string, unknown> = {};
      columns.forEach((column, index) => {
        const cell = cells[index];
        if (cell || column === "criterion") value[column || `column_${index + 1}`] = fromCell(column, cell ?? "");
      });
      const overflows = cells.slice(columns.findLastIndex(Boolean) + 1).some((cell) => cell.trim() !== "");
      const error = `It has more cells than the header. Put quotes around any text or number with a "${delimiter}" in it.`;
      yield { place: `row ${row}`, value, error: overflows ? error : undefined };
    }
  } catch (error) {
    if (!String((error as { code?: string }).code).startsWith("CSV_")) throw error;
    throw new Error(`${file} is not valid CSV from row ${row + 1}: a quote is opened and not properly closed.`);
  }
}

/** The header is the early row, under whichever separator, with the most names that we know. That also passes over a title. */
async function findHeader(
  file: string,
  known: string[],
): Promise<{ delimiter: string; row: number; columns: string[] }> {
  let opening = "";
  for await (opening of readText(file)) break;
  const candidates = [",", ";", "\t", "|"].flatMap((delimiter) => {
    const rows: string[][] = parseText(opening, {
      ...dialect(delimiter),
      to: 20,
      relax_quotes: true,
      skip_records_with_error: true,
    });
    return rows.map((cells, index) => ({ delimiter, row: index + 1, columns: cells.map(plainName) }));
  });
  const matches = (columns: string[]) => new Set(columns.filter((column) => known.includes(column))).size;
  const [best] = candidates.sort((a, b) => matches(b.columns) - matches(a.columns));
  if (!best || matches(best.columns) === 0) {
    throw new Error(
      `${file} has no header with a known column. Start it with one such as prompt,criterion,weight, or name yours with --prompt-column and --criterion-column.`,
    );
  }
  const twice = best.columns.find((column, index) => known.includes(column) && best.columns.indexOf(column) < index);
  if (twice) throw new Error(`${file} has two columns named "${twice}". Rename one.`);
  return best;
}
