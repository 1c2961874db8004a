import type { Command } from "commander";
import { type Connection, clientCommand, withClient } from "../service/connect.ts";
import { day, printJson } from "../terminal/output.ts";
import { commandGroup, listCommand } from "./options.ts";

export function sharesCommand(): Command {
  const create = clientCommand("create", "publish a set, as it stands now, and print its link")
    .argument("<set>", "its name or id")
    .option("--with-references", "include the reference answers")
    .option("--json", "print JSON")
    .action((set: string, options: Connection & { withReferences?: boolean }) =>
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

  const list = listCommand(
    "list shares",
    (client) => client.listShares(),
    ["id", "set", "link", "references", "revoked"],
    ({ shares }) =>
      shares.map((share) => [
        share.id,
        share.set_id,
        share.path,
        share.with_references ? "yes" : "no",
        day(share.revoked_at),
      ]),
  );

  const revoke = clientCommand("revoke", "revoke a share, at once")
    .argument("<id>", "as `shares list` shows it")
    .action(async (id: string, options: Connection) => {
      console.log(`Revoked ${(await withClient(options, (client) => client.revokeShare(id))).id}.`);
    });

  return commandGroup("shares", "share sets by link", [create, list, revoke]);
}
