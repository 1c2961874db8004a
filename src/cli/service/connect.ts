import { Command, Option, program } from "commander";
import { Rubricate } from "../../client/index.ts";
import { modelOption } from "../embedded/choice.ts";
import { DataFolder, dataOption } from "./data-folder.ts";
import { startService } from "./local-service.ts";

export interface Connection {
  url?: string;
  data: string;
  model?: string;
  json?: boolean;
}

export interface Service {
  url: string;
  /** Whether it was started for this command alone. */
  isTemporary: boolean;
}

/** These have no use for a judge, so they never ask the hub about one. */
const withoutJudge = ["import", "export", "sets", "shares", "runs", "keys", "status", "prune", "backup", "restore"];

/** A command that talks to a service. */
export function clientCommand(name: string, description: string): Command {
  return new Command(name)
    .description(description)
    .addOption(new Option("--url <url>", "the service; its key comes from RUBRICATE_KEY").env("RUBRICATE_URL"))
    .addOption(dataOption())
    .addOption(modelOption())
    .hook("preAction", (command) => {
      if (command.getOptionValueSource("data") !== "cli" || !command.getOptionValue("url")) return;
      if (command.getOptionValueSource("url") === "cli") throw new Error("Give --url or --data, not both.");
      // What is typed wins over the environment, and the other service's key goes with its URL.
      command.setOptionValue("url", undefined);
      delete process.env.RUBRICATE_KEY;
    });
}

/** Such a command whose result can be printed as JSON. */
export function jsonCommand(name: string, description: string): Command {
  return clientCommand(name, description).option("--json", "print JSON");
}

/** Uses the service at `url`; or else the local one that has the data folder; or else starts one for this command. */
export async function withClient<T>(
  options: Connection,
  work: (client: Rubricate, service: Service) => Promise<T>,
): Promise<T> {
  const { RUBRICATE_KEY, RUBRICATE_ADMIN_KEY } = process.env;
  const folder = new DataFolder(options.data);
  const local = await folder.servedAt();
  const url = options.url || local;
  if (url) {
    if (!/^https?:\/\/[^@]+$/.test(url))
      throw new Error("RUBRICATE_URL must look like https://host, with no key in it.");
    // The folder's key goes to the folder's own service and to no other.
    const key = RUBRICATE_KEY || (url.replace(/\/$/, "") === local && (RUBRICATE_ADMIN_KEY || folder.adminKey()));
    if (!key) throw new Error(`Set RUBRICATE_KEY to a key of the service at ${url}.`);
    return work(new Rubricate({ url, key: key.trim() }), { url: url.replace(/\/+$/, ""), isTemporary: false });
  }
  const willJudge = !withoutJudge.includes(program.args[0] ?? "");
  const service = await startService(folder, { model: options.model, willJudge });
  try {
    return await work(new Rubricate(service), { url: service.url, isTemporary: true });
  } finally {
    await service.stop();
  }
}
