import { statSync } from "node:fs";
import { extname } from "node:path";
import { Problem } from "../../core/problem.ts";
import { Fields, plainName } from "../../core/rubric/fields.ts";
import { hasPrompt, partsOf, type RowAsRead, readRow } from "../../core/rubric/read-row.ts";
import { isRecord } from "../../core/validate.ts";
import { gatherCriteria, isCriterionRow } from "./criterion-rows.ts";
import type { Entry } from "./entry.ts";
import { readJsonLines } from "./json-lines.ts";
import { readLines } from "./text.ts";

type Reader = (file: string, mapped: string[]) => AsyncIterable<Entry>;

/** Loaded when needed, so that no command waits for parsers that it does not use. */
const readers = {
  jsonl: async () => readJsonLines,
  json: async () => (await import("./json.ts")).readJson,
  csv: async () => (await import("./csv.ts")).readCsv,
  yaml: async () => (await import("./yaml.ts")).readYaml,
  parquet: async () => (await import("./parquet.ts")).readParquet,
  txt: async () => readQuestions,
} satisfies Record<string, () => Promise<Reader>>;

export type Format = keyof typeof readers;
export const formats = Object.keys(readers) as Format[];
const otherExtensions: Record<string, Format> = { ndjson: "jsonl", tsv: "csv", yml: "yaml" };

export function formatOf<Known extends Format>(file: string, known: readonly Known[]): Known {
  const extension = extname(file).slice(1).toLowerCase();
  const format = known.find((each) => each === (otherExtensions[extension] ?? extension));
  if (format) return format;
  const advice = /^(xlsx?|ods)$/.test(extension) ? "Save it as CSV (UTF-8)." : `Give --format: ${known.join(", ")}.`;
  throw new Error(`The format of ${file} cannot be told from its name. ${advice}`);
}

async function* readQuestions(file: string): AsyncGenerator<Entry> {
  let line = 0;
  for await (const text of readLines(file)) {
    line += 1;
    if (text.trim() !== "") yield { place: `line ${line}`, value: text.trim() };
  }
}

export interface Layout {
  format?: Format;
  /** Our name for a column, and the user's. Theirs may be a dotted path. */
  columns: Record<string, string | undefined>;
  ignored: string[];
}

export type Reading = { place: string } & ({ item: RowAsRead } | { error: string });

/** Each row of a dataset file, as an item of a set or as the reason that it is not one. */
export async function* readDataset(file: string, layout: Layout): AsyncGenerator<Reading> {
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) throw new Error(`${file} is not a file.`);
  const reader: Reader = await readers[layout.format ?? formatOf(file, formats)]();
  const mapped = Object.values(layout.columns).flatMap((name) => (name ? plainName(name) : []));
  async function* read(): AsyncGenerator<Entry> {
    const remaps = mapped.length + layout.ignored.length > 0;
    for await (const entry of reader(file, mapped))
      yield remaps ? { ...entry, value: remap(entry.value, layout) } : entry;
  }

  const opening: Entry[] = [];
  for await (const entry of read()) if (opening.push(entry) === 20) break;
  for (const name of Object.keys(layout.columns).filter((ours) => layout.columns[ours])) {
    if (opening.some(({ value }) => isRecord(value) && value[name] !== undefined)) continue;
    throw new Error(`The first rows of ${file} have nothing under "${layout.columns[name]}". Check --${name}-column.`);
  }
  const entries = opening.some(isCriterionRow) ? gatherCriteria(read) : read();
  for await (const entry of entries) yield toReading(opening.length === 1 ? forAnyPrompt(entry) : entry);
}

function remap(value: unknown, { columns, ignored }: Layout): unknown {
  if (!isRecord(value)) return value;
  const pairs = Object.entries(columns).flatMap(([ours, theirs]) => (theirs ? { ours, theirs } : []));
  const gone = [...ignored, ...pairs.flatMap(({ ours, theirs }) => [ours, theirs])].map(plainName);
  const child = (parent: unknown, name: string) =>
    isRecord(parent) ? new Fields(parent).value(plainName(name)) : undefined;
  return Object.fromEntries([
    ...Object.entries(value).filter(([name]) => !gone.includes(plainName(name))),
    ...pairs.map(({ ours, theirs }) => [ours, child(value, theirs) ?? theirs.split(".").reduce(child, value)]),
  ]);
}

/** A file that is one rubric and nothing else needs no prompt. */
function forAnyPrompt(entry: Entry): Entry {
  if (!isRecord(entry.value)) return entry;
  const { prompt, rubric, unused } = partsOf(entry.value);
  const isBare =
    rubric !== undefined && prompt === undefined && unused.every((name) => /^(name|title|version)$/.test(name));
  return isBare && !(isRecord(rubric) && hasPrompt(rubric))
    ? { ...entry, value: { ...entry.value, prompt: [] } }
    : entry;
}

function toReading({ place, value, error, criterionPlaces }: Entry): Reading {
  if (error) return { place, error };
  try {
    return { place, item: readRow(value, []) };
  } catch (problem) {
    if (!(problem instanceof Problem)) throw problem;
    const criterion = /^\/rubric(?:\/(?:rubrics?|criteria))*\/(\d+)/.exec(problem.pointer ?? "")?.[1];
    const exactly = criterion && (criterionPlaces?.[Number(criterion)] ?? `${place}, criterion ${criterion}`);
    return { place: exactly ?? place, error: problem.message.replace(/^rubric\S*\]\.(\S+):/, "The criterion's $1") };
  }
}
