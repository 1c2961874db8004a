import { join } from "node:path";
import { parseArgs } from "node:util";
import { readJsonLines } from "../src/cli/files/json-lines.ts";
import { Rubricate } from "../src/client/index.ts";
import { seededFraction } from "../src/core/hash.ts";

const { values, positionals } = parseArgs({ allowPositionals: true, options: { sample: { type: "string" } } });
const [folder] = positionals;
const { RUBRICATE_URL: url, RUBRICATE_KEY: key } = process.env;
if (!folder || !url || !key) {
  console.error("Set RUBRICATE_URL and RUBRICATE_KEY, and give the data folder: CHECK FOLDER [--sample N]");
  process.exit(2);
}

export const client = new Rubricate({ url, key });

export function dataPath(name: string): string {
  return join(folder as string, name);
}

export async function readRows<Row>(path: string): Promise<Row[]> {
  const rows: Row[] = [];
  for await (const line of readJsonLines(path)) {
    if (line.error) throw new Error(`${path}, line ${line.number}: ${line.error}`);
    rows.push(line.value as Row);
  }
  return rows;
}

/** The same rows every time, and a larger `--sample` holds a smaller one. */
export function sample<Row>(rows: Row[]): Row[] {
  return rows
    .map((row, index) => ({ row, rank: seededFraction(index) }))
    .sort((a, b) => a.rank - b.rank)
    .slice(0, Number(values.sample ?? rows.length))
    .map(({ row }) => row);
}
