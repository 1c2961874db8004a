import { Command } from "commander";
import { linkMinutes, signInLink } from "../../features/keys/seal.ts";
import { embeddedNotice } from "../../llm/models.ts";
import { modelOption } from "../embedded/choice.ts";
import { DataFolder, dataOption } from "../service/data-folder.ts";
import { drainOnSignal } from "../service/drain.ts";
import { startService } from "../service/local-service.ts";
import { numberArgument } from "../terminal/arguments.ts";

export function serveCommand(): Command {
  return new Command("serve")
    .description("run the service on this machine")
    .option("--port <port>", "the port to listen on; 0 picks a free one", numberArgument, 8787)
    .option("--host <address>", "the address to listen on", "127.0.0.1")
    .addOption(dataOption())
    .addOption(modelOption())
    .action(async (options: { port: number; host: string; data: string; model?: string }) => {
      const folder = new DataFolder(options.data);
      const service = await startService(folder, { ...options, log: process.stdout });
      const { embedded } = service;
      process.once("exit", () => folder.release());
      drainOnSignal(service.workerd);
      const link = await signInLink(service.url, service.key);

      console.log(`Rubricate is listening on ${service.url} (API reference: ${service.url}/docs)`);
      console.log(`Data:  ${folder.path}`);
      console.log(`Key:   ${process.env.RUBRICATE_ADMIN_KEY ? "from RUBRICATE_ADMIN_KEY" : service.key}`);
      console.log(`Pages: ${link} (signs you in, for the next ${linkMinutes} minutes)`);
      console.log(`Judge: ${service.usesEmbedded ? embedded.name : process.env.JUDGE_MODEL}`);
      if (!service.usesEmbedded) return;
      console.log(embeddedNotice);
      await embedded
        .load()
        .catch((error) => console.error(`${error.message}\nUntil it loads, only rule-checked criteria can be scored.`));
    });
}
