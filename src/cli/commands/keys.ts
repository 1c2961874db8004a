import type { Command } from "commander";
import type { Body } from "../../client/index.ts";
import { callsIn, totalUsage } from "../../core/usage.ts";
import { type Connection, clientCommand, jsonCommand, withClient } from "../service/connect.ts";
import { listArgument } from "../terminal/arguments.ts";
import { day, printJson, printTable } from "../terminal/output.ts";
import { commandGroup } from "./options.ts";

export function keysCommand(): Command {
  const create = clientCommand("create", "make a key and print it, once")
    .argument("<name>", "who or what it is for")
    .option(
      "--scopes <scopes>",
      "score (the default, for a trainer), read, write or admin, separated by commas",
      listArgument,
    )
    .option("--json", "print JSON")
    .action(async (name: string, options: Connection & Pick<Body<"createKey">, "scopes">) => {
      const made = await withClient(options, (client) => client.createKey({ name, scopes: options.scopes }));
      if (options.json) return printJson(made);
      console.error(`Made ${made.id}, which can ${made.scopes.join(", ")}. The key is shown only now:`);
      console.log(made.key);
    });

  const list = jsonCommand("list", "list keys and what they have used").action(async (options: Connection) => {
    const [{ keys }, { usage }] = await withClient(options, (client) =>
      Promise.all([client.listKeys(), client.listUsage()]),
    );
    if (options.json) return printJson({ keys, usage });

    const calls = (id: string) => callsIn(totalUsage(usage.filter(({ key_id }) => key_id === id)));
    printTable(
      ["id", "name", "scopes", "made", "revoked", "calls"],
      keys.map((key) => [
        key.id,
        key.name,
        key.scopes.join(", "),
        day(key.created_at),
        day(key.revoked_at),
        calls(key.id),
      ]),
    );
  });

  const revoke = clientCommand("revoke", "revoke a key, at once")
    .argument("<id>", "as `keys list` shows it")
    .action(async (id: string, options: Connection) => {
      const key = await withClient(options, (client) => client.revokeKey(id));
      console.log(`Revoked ${key.id}.`);
    });

  return commandGroup("keys", "make, list and revoke keys", [create, list, revoke]);
}
