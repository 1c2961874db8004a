import { Command } from "commander";
import type { Budget } from "../../core/runs/run.ts";
import { followAudit, printAudit } from "../audits/follow.ts";
import { type Connection, clientCommand, jsonCommand, withClient } from "../service/connect.ts";
import { checkDetach } from "../service/follow.ts";
import { day, printJson, printTable, request } from "../terminal/output.ts";
import { budgetOf, spendingCommand } from "./options.ts";

type Options = Connection & Budget & { json?: boolean; detach?: boolean };

export function auditsCommand(): Command {
  const list = jsonCommand("list", "list audits, evaluations, comparisons and checks").action(
    async (options: Options) => {
      const reply = await withClient(options, (client) => client.listAudits());
      if (options.json) return printJson(reply);
      printTable(
        ["id", "name", "kind", "status", "done", "failed", "made"],
        reply.audits.map((each) => [
          each.id,
          request(each.name, 40),
          each.task.kind,
          each.status,
          `${each.done}/${each.total}`,
          each.failed,
          day(each.created_at),
        ]),
      );
    },
  );

  const watch = jsonCommand("watch", "follow one to its end, and print its report")
    .alias("show")
    .argument("<id>")
    .action((id: string, options: Options) =>
      withClient(options, async (client) => void (await followAudit(client, await client.getAudit(id), options))),
    );

  const retry = spendingCommand("retry", "take up its failed and unfinished rows")
    .argument("<id>")
    .action((id: string, options: Options) =>
      withClient(options, async (client, service) => {
        checkDetach(options, service);
        const audit = await client.startAudit(id, { budget: budgetOf(options) });
        if (options.detach) printAudit(audit, options);
        else await followAudit(client, audit, options);
      }),
    );

  const cancel = jsonCommand("cancel", "stop one, and report on the rows that are done")
    .argument("<id>")
    .action(async (id: string, options: Options) =>
      printAudit(await withClient(options, (client) => client.cancelAudit(id)), options),
    );

  const rows = clientCommand("rows", "print its answers, edits and verdicts as JSONL")
    .argument("<id>")
    .option("--edit <edit>", "only this edit, and the originals")
    .action((id: string, options: Options & { edit?: string }) =>
      withClient(options, async (client) => {
        for (let start: number | null = 0; start !== null; ) {
          const page = await client.getAuditRows(id, { start, limit: 20, edit: options.edit });
          page.rows.forEach(printJson);
          start = page.next;
        }
      }),
    );

  const remove = clientCommand("delete", "delete one, with its answers and edits")
    .argument("<id>")
    .action(async (id: string, options: Options) => {
      await withClient(options, (client) => client.deleteAudit(id));
      console.log(`Deleted ${id}.`);
    });

  const audits = new Command("audits").description("read, resume and delete audits of every kind");
  for (const command of [list, watch, retry, cancel, rows, remove]) audits.addCommand(command);
  return audits;
}
