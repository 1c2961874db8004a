import { existsSync } from "node:fs";
import type { Command } from "commander";
import type { Body, Reply, Rubricate } from "../../client/index.ts";
import { readBackup, writeBackup } from "../files/backup-file.ts";
import { type Connection, clientCommand, jsonCommand, withClient } from "../service/connect.ts";
import { numberArgument } from "../terminal/arguments.ts";
import { plain, printJson, printTable } from "../terminal/output.ts";

const dayMs = 86_400_000;

/** A mistyped folder would be made, and pass for an empty service. */
const withStored: typeof withClient = (options, work) => {
  if (!options.url && !existsSync(options.data))
    throw new Error(`${options.data} holds no service's data. Check --data.`);
  return withClient(options, work);
};

export function statusCommand(): Command {
  return jsonCommand("status", "show the storage used, whether it takes writes, and each judge's queue").action(
    async (options: Connection) => {
      const status = await withStored(options, (client) => client.status());
      const { bytes, rows, fault } = status.storage;
      if (fault) process.exitCode = 1;
      if (options.json) return printJson(status);
      console.log(`Version: ${status.version}`);
      console.log(
        `Storage: ${bytes === null ? "unknown" : `${(bytes / 1e6).toFixed(1)} MB`}; on Cloudflare it may reach 10 GB`,
      );
      console.log(
        fault ? plain(`FAULT:   ${fault}\nIf it is full, make room with \`rubricate prune\`.`) : "Writes:  accepted",
      );
      printTable(["table", "rows"], Object.entries(rows));
      printTable(
        ["judge", "calls allowed", "in flight", "waiting"],
        status.judges.map(({ name, limit, in_flight, waiting }) => [name, limit, in_flight, waiting]),
      );
    },
  );
}

export function pruneCommand(): Command {
  return clientCommand("prune", "delete old verdicts; the same question would then be paid for again")
    .requiredOption("--older-than <days>", "how old they must be", numberArgument)
    .option("--dry-run", "only count them")
    .action((options: Connection & { olderThan: number; dryRun?: boolean }) =>
      withStored(options, async (client) => {
        const before = Math.max(0, Math.floor(Date.now() - options.olderThan * dayMs));
        if (options.dryRun)
          return console.log(`Would delete ${(await client.prune({ before, dry_run: true })).verdicts} verdicts.`);
        let deleted = 0;
        for (let verdicts = 1; verdicts > 0; deleted += verdicts) ({ verdicts } = await client.prune({ before }));
        console.log(`Deleted ${deleted} verdicts.`);
      }),
    );
}

export function backupCommand(): Command {
  return clientCommand("backup", "copy all that the service stores into one file, while it runs")
    .argument("<file>", "such as rubricate.jsonl.gz")
    .action(async (file: string, options: Connection) => {
      if (existsSync(file)) throw new Error(`${file} exists. Choose another name.`);
      let count = 0;
      async function* pages(client: Rubricate): AsyncGenerator<Body<"restoreRows">> {
        for (const [table, last] of Object.entries((await client.startBackup()).last)) {
          for (let after: number | null = 0; after !== null && last > 0; ) {
            const { next, ...page }: Reply<"readBackup"> = await client.readBackup({ table, after, last });
            count += page.rows.length;
            yield page;
            after = next;
          }
        }
      }
      await withStored(options, (client) => writeBackup(file, pages(client)));
      console.log(`Wrote ${count} rows to ${file}.`);
    });
}

export function restoreCommand(): Command {
  return clientCommand("restore", "fill an empty service from a backup")
    .argument("<file>")
    .option("--resume", "go on with a restore that was cut off")
    .action(async (file: string, options: Connection & { resume?: boolean }) => {
      // Read through once first, so that a damaged file changes nothing.
      let count = 0;
      for await (const { rows } of readBackup(file)) count += rows.length;
      await withClient(options, async (client) => {
        // A deployment's smoke test leaves rows in these.
        const harmless = ["verdicts", "rubrics", "compilations", "usage"];
        const { last } = await client.startBackup();
        const used = Object.keys(last).find((table) => last[table] !== 0 && !harmless.includes(table));
        if (used && !options.resume)
          throw new Error(
            `This service already has ${used}. Restore into a new one, as with another --data, or pass --resume.`,
          );
        for await (const page of readBackup(file)) await client.restoreRows(page);
        await client.finishRestore();
      });
      console.log(`Restored ${count} rows.`);
    });
}
