import type { Command } from "commander";
import type { Reply, Rubricate } from "../../client/index.ts";
import type { Domain } from "../../core/rubric/domains.ts";
import type { Budget } from "../../core/runs/run.ts";
import { type Connection, jsonCommand, withClient } from "../service/connect.ts";
import { checkDetach, describeOutcome, untilEnded } from "../service/follow.ts";
import { printJson } from "../terminal/output.ts";
import { budgetOf, commandGroup, listCommand, spendingCommand, withWritingOptions } from "./options.ts";

type Job = Reply<"getJob">;
type Options = Connection & Budget & { detach?: boolean };
type StartOptions = Options & { domain: Domain; checkCoverage?: boolean; compile?: boolean; reference?: boolean };

function printJob(job: Job, { json }: Options): void {
  if (json) printJson(job);
  else console.log(describeOutcome(job, "jobs"));
}

function follow(options: Options, begin: (client: Rubricate) => Promise<Job>): Promise<void> {
  return withClient(options, async (client, service) => {
    checkDetach(options, service);
    const job = await begin(client);
    printJob(options.detach ? job : await untilEnded(job, "jobs", () => client.getJob(job.id)), options);
  });
}

function startCommand(kind: "generate" | "compile", description: string): Command {
  return withWritingOptions(spendingCommand(kind, description))
    .argument("<set>", "its name or id")
    .action((set: string, options: StartOptions) => {
      const { domain, compile, reference, checkCoverage } = options;
      const task = { kind, domain, compile, use_reference: reference, check_coverage: checkCoverage };
      return follow(options, (client) => client.startJob({ set, ...task, budget: budgetOf(options) }));
    });
}

export function jobsCommand(): Command {
  const generate = startCommand("generate", "write a checklist for each row of a set that has none")
    .option("--compile", "also group each into dimensions")
    .option("--no-reference", "do not show the generator the reference answers");
  const compile = startCommand("compile", "group each rubric of a set into dimensions, where that is not yet done");

  const retry = spendingCommand("retry", "take up a job's failed and unfinished rows")
    .argument("<id>")
    .action((id: string, options: Options) =>
      follow(options, (client) => client.retryJob(id, { budget: budgetOf(options) })),
    );

  const watch = jsonCommand("watch", "follow a job to its end")
    .argument("<id>")
    .action((id: string, options: Options) => follow(options, (client) => client.getJob(id)));

  const cancel = jsonCommand("cancel", "cancel a job; what it has made is kept")
    .argument("<id>")
    .action(async (id: string, options: Options) =>
      printJob(await withClient(options, (client) => client.cancelJob(id)), options),
    );

  const list = listCommand(
    "list jobs",
    (client) => client.listJobs(),
    ["id", "set", "kind", "status", "done", "failed"],
    ({ jobs }) =>
      jobs.map((job) => [job.id, job.set_id, job.task.kind, job.status, `${job.done}/${job.total}`, job.failed]),
  );

  return commandGroup("jobs", "generate or compile a whole set", [generate, compile, watch, cancel, retry, list]);
}
