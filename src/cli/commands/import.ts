import { parse } from "node:path";
import { type Command, Option } from "commander";
import { type Row, unmarkedRowOf } from "../../core/sets/set.ts";
import type { Training } from "../../features/sets/estimate.ts";
import { type Format, formats, readDataset } from "../files/read-dataset.ts";
import { type Source, withSource } from "../rows/download.ts";
import { ImportReport, printEstimate } from "../rows/import-report.ts";
import { uploadSet } from "../rows/upload.ts";
import { type Connection, clientCommand, withClient } from "../service/connect.ts";
import { countArgument, listArgument, numberArgument } from "../terminal/arguments.ts";
import { plain, printJson } from "../terminal/output.ts";

const mappable = {
  prompt: "the prompt",
  rubric: "the list of criteria",
  criterion: "each criterion, in a file with one a row",
  weight: "each criterion's weight, in such a file",
  reference: "the reference answer",
  id: "the row's id",
};

type Options = Connection &
  Training &
  Partial<Record<`${keyof typeof mappable}Column`, string>> & {
    name?: string;
    format?: Format;
    ignoreColumn?: string[];
    dryRun?: boolean;

    priceInput?: number;
    priceOutput?: number;
  };

export function importCommand(): Command {
  const command = clientCommand("import", "import a dataset as a set")
    .argument("<source>", `a file (${formats.join(", ")}), or a share link`)
    .option("--name <name>", "the set's name; by default the file's")
    .addOption(new Option("--format <format>", "if the file's name does not show it").choices(formats))
    .option("--dry-run", "only check the file and estimate a training run; needs no service")
    .option("--json", "print JSON")
    .optionsGroup("For columns with unusual names (a.b reaches inside an object):");
  for (const [name, what] of Object.entries(mappable)) command.option(`--${name}-column <column>`, what);
  const price = (side: string) =>
    new Option(`--price-${side} <price>`, `of a million ${side} tokens`)
      .env(`JUDGE_PRICE_${side.toUpperCase()}`)
      .argParser(numberArgument);
  return command
    .option("--ignore-column <columns>", "columns to leave out", listArgument)
    .optionsGroup("For the estimate of --dry-run:")
    .option("--steps <n>", "training steps", countArgument, 300)
    .option("--groups-per-step <n>", "prompts in a step", countArgument, 64)
    .option("--group-size <n>", "responses to a prompt", countArgument, 8)
    .option("--response-tokens <n>", "a response's usual length", countArgument, 1000)
    .addOption(price("input"))
    .addOption(price("output"))
    .action((source: string, options: Options) => withSource(source, (local) => importFile(local, options)));
}

async function* soundRows(
  { file, rows: expected }: Source,
  options: Options,
  report: ImportReport,
): AsyncGenerator<Row> {
  const columns = Object.fromEntries(
    Object.keys(mappable).map((name) => [name, options[`${name as keyof typeof mappable}Column`]]),
  );
  let count = 0;
  for await (const reading of readDataset(file, {
    format: options.format,
    columns,
    ignored: options.ignoreColumn ?? [],
  })) {
    count += 1;
    report.add(reading);
    if ("item" in reading) yield unmarkedRowOf(reading.item);
  }
  if (count === 0) throw new Error(`${file} has no rows.`);
  if (expected && count !== expected)
    throw new Error(`The download was cut off at ${count} of ${expected} rows. Try again.`);
}

/** A name that the user chose is theirs or an error. One taken from the file gets a number if it is in use. */
function namesFor(file: string, chosen?: string): string[] {
  const stem =
    parse(file)
      .name.replace(/[^\p{L}\p{N}_. -]+/gu, "-")
      .replace(/^(st_|[_. -])+/, "")
      .slice(0, 100) || "set";
  return chosen ? [chosen] : Array.from({ length: 100 }, (_, index) => (index === 0 ? stem : `${stem}-${index + 1}`));
}

async function importFile(source: Source, options: Options): Promise<void> {
  const report = new ImportReport();
  const rows = soundRows(source, options, report);
  const set = options.dryRun
    ? undefined
    : await withClient(options, (client) => uploadSet(client, namesFor(source.file, options.name), rows));
  if (options.dryRun) for await (const _ of rows);
  const estimate = set
    ? undefined
    : report.estimate(options, { price_input: options.priceInput, price_output: options.priceOutput });
  if (report.counts.rejected > 0) process.exitCode = 1;

  if (options.json) return printJson({ ...report.summary(), set, estimate });
  report.print();
  if (estimate) printEstimate(estimate, options);
  if (set) console.log(plain(`Imported as "${set.name}" (${set.id}).`));
}
