import { Command } from "commander";
import { type Connection, clientCommand, jsonCommand, withClient } from "../service/connect.ts";
import { day, printJson, printTable } from "../terminal/output.ts";

type Options = Connection & { json?: boolean };

export function sharesCommand(): Command {
  const create = clientCommand("create", "publish a set, as it stands now, and print its link")
    .argument("<set>", "its name or id")
    .option("--with-references", "include the reference answers")
    .option("--json", "print JSON")
    .action((set: string, options: Options & { withReferences?: boolean }) =>
      withClient(options, async (client, service) => {
        const share = await client.createShare({ set, with_references: options.withReferences });
        const url = service.isTemporary ? share.path : service.url + share.path;
        if (options.json) return printJson({ ...share, url });
        const where = service.isTemporary
          ? "\nNo service is running: start one, and put its address before this path."
          : "";
        console.error(
          `Anyone with this link can read the set, until you run: rubricate shares revoke ${share.id}${where}`,
        );
        console.log(url);
      }),
    );

  const list = jsonCommand("list", "list shares").action(async (options: Options) => {
    const reply = await withClient(options, (client) => client.listShares());
    if (options.json) return printJson(reply);
    printTable(
      ["id", "set", "link", "references", "revoked"],
      reply.shares.map((share) => [
        share.id,
        share.set_id,
        share.path,
        share.with_references ? "yes" : "no",
        day(share.revoked_at),
      ]),
    );
  });

  const revoke = clientCommand("revoke", "revoke a share, at once")
    .argument("<id>", "as `shares list` shows it")
    .action(async (id: string, options: Options) => {
      console.log(`Revoked ${(await withClient(options, (client) => client.revokeShare(id))).id}.`);
    });

  return new Command("shares").description("share sets by link").addCommand(create).addCommand(list).addCommand(revoke);
}
