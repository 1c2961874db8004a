import type { Command } from "commander";
import type { Budget } from "../../core/runs/run.ts";
import { followAudit, printAudit } from "../audits/follow.ts";
import { type Connection, clientCommand, jsonCommand, withClient } from "../service/connect.ts";
import { checkDetach } from "../service/follow.ts";
import { brief, day, printJson } from "../terminal/output.ts";
import { budgetOf, commandGroup, listCommand, spendingCommand } from "./options.ts";

type Options = Connection & Budget & { detach?: boolean };

export function auditsCommand(): Command {
  const list = listCommand(
    "list audits, evaluations, comparisons and checks",
    (client) => client.listAudits(),
    ["id", "name", "kind", "status", "done", "failed", "made"],
    ({ audits }) =>
      audits.map((each) => [
        each.id,
        brief(each.name, 40),
        each.task.kind,
        each.status,
        `${each.done}/${each.total}`,
        each.failed,
        day(each.created_at),
      ]),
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
        await followAudit(client, await client.startAudit(id, { budget: budgetOf(options) }), options);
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

  return commandGroup("audits", "read, resume and delete audits of every kind", [
    list,
    watch,
    retry,
    cancel,
    rows,
    remove,
  ]);
}
