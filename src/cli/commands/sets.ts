import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { type Command, Option } from "commander";
import type { Rubricate } from "../../client/index.ts";
import { limits } from "../../core/limits.ts";
import type { Row } from "../../core/sets/set.ts";
import { formatOf } from "../files/read-dataset.ts";
import { exportFormats, jsonLines, writeDataset } from "../files/write-dataset.ts";
import { type Connection, clientCommand, jsonCommand, withClient } from "../service/connect.ts";
import { day, plain, printJson } from "../terminal/output.ts";
import { commandGroup, listCommand } from "./options.ts";

/** The service reads the next page while this one is written. */
function pagesOf(client: Rubricate, set: string, items: number): AsyncIterable<Row[]> {
  const limit = limits.rowsPerRequest;
  const starts = Array.from({ length: Math.ceil(items / limit) }, (_, page) => page * limit);
  const readPage = async (start: number) => (await client.getRows(set, { start, limit })).rows;
  return Readable.from(starts).map(readPage, { concurrency: 2 });
}

export function exportCommand(): Command {
  return clientCommand("export", "write a set to a file")
    .argument("<set>", "its name or id")
    .argument("[file]", "ending in .jsonl, .csv or .parquet; without it, JSONL is printed")
    .addOption(new Option("--format <format>", "if the file's name does not show it").choices(exportFormats))
    .action(
      (name: string, file: string | undefined, options: Connection & { format?: (typeof exportFormats)[number] }) => {
        const format = options.format ?? (file ? formatOf(file, exportFormats) : "jsonl");
        if (!file && format !== "jsonl") throw new Error(`Give a file to write the ${format} to.`);
        return withClient(options, async (client) => {
          const { id, items, with_rubric, compiled } = await client.getSet(name);
          const pages = pagesOf(client, id, items);
          await (file ? writeDataset(file, format, pages) : pipeline(jsonLines(pages), process.stdout, { end: false }));
          console.error(`Exported ${items} rows: ${with_rubric} with a rubric, ${compiled} with dimensions.`);
        });
      },
    );
}

export function setsCommand(): Command {
  const list = listCommand(
    "list sets",
    (client) => client.listSets(),
    ["name", "id", "status", "rows", "made"],
    ({ sets }) => sets.map((set) => [set.name, set.id, set.status, set.items, day(set.created_at)]),
  );

  const show = jsonCommand("show", "count a set's rubrics and compilations")
    .argument("<set>", "its name or id")
    .action(async (name: string, options: Connection) => {
      const set = await withClient(options, (client) => client.getSet(name));
      if (options.json) return printJson(set);
      console.log(
        plain(
          `${set.name} (${set.id}), ${set.status}: ${set.items} rows, ${set.with_rubric} with a rubric, ${set.compiled} with dimensions.`,
        ),
      );
    });

  const remove = clientCommand("delete", "delete a set with its shares and jobs; its rubrics stay")
    .argument("<set>", "its name or id")
    .action(async (name: string, options: Connection) => {
      console.log(plain(`Deleted ${(await withClient(options, (client) => client.deleteSet(name))).name}.`));
    });

  return commandGroup("sets", "list, inspect and delete sets", [list, show, remove]);
}
