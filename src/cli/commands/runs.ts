import type { Command } from "commander";
import type { Reply } from "../../client/index.ts";
import type { Budget } from "../../core/runs/run.ts";
import { type Connection, clientCommand, jsonCommand, withClient } from "../service/connect.ts";
import { describeUsage, plain, printJson } from "../terminal/output.ts";
import { budgetOf, commandGroup, listCommand, readHeldOutFile, withBudgetOptions } from "./options.ts";
import { criteriaCommand, describeAlarm, stepsCommand } from "./run-monitor.ts";

function describeAmounts(amounts: Budget | null): string {
  const parts = Object.entries(amounts ?? {}).map(([measure, amount]) => `${Number(amount.toFixed(4))} ${measure}`);
  return parts.join(", ") || "none";
}

function printRun(run: Reply<"getRun">, { json }: Connection): void {
  const lines = [
    `Run:     ${run.name}`,
    ...run.scorers.map(({ id, settings }) => `Scorer:  ${id} ${JSON.stringify(settings)}`),
    `Budget:  ${describeAmounts(run.budget)}`,
    ...(run.charged ? [`Charged: ${describeAmounts(run.charged)}`] : []),
    `Probing: ${run.monitor?.probe ? `by ${run.monitor.probe.judge}` : "off"}`,
    `Usage:   ${describeUsage(run.usage)}`,
    ...run.usage_by_key.map((usage) => `  by ${usage.key_id}: ${describeUsage(usage)}`),
    ...run.alarms.map(describeAlarm),
  ];
  if (json) printJson(run);
  else console.log(plain(lines.join("\n")));
}

export function runsCommand(): Command {
  const list = listCommand(
    "list runs",
    (client) => client.listRuns(),
    ["run", "method", "budget", "usage", "alarms"],
    ({ runs }) =>
      runs.map((run) => [
        run.name,
        String(run.scorers.at(-1)?.settings.method ?? ""),
        describeAmounts(run.budget),
        describeUsage(run.usage),
        run.alarms.flatMap(({ active, code }) => (active ? code : [])).join(", "),
      ]),
  );

  const show = jsonCommand("show", "show a run's scorer, budget, usage by key, and alarms")
    .argument("<name>")
    .action(async (name: string, options: Connection) =>
      printRun(await withClient(options, (client) => client.getRun(name)), options),
    );

  const budget = withBudgetOptions(
    clientCommand("budget", "cap a run's spending, before or after it starts; this replaces its budget"),
  )
    .argument("<name>")
    .option("--none", "lift the cap")
    .option("--json", "print JSON")
    .action(async (name: string, options: Connection & Budget & { none?: boolean }) => {
      const caps = budgetOf(options);
      if (Boolean(caps) === Boolean(options.none))
        throw new Error("Give --calls, --tokens or --cost; or --none alone.");
      printRun(await withClient(options, (client) => client.setBudget(name, caps ?? {})), options);
    });

  const monitor = jsonCommand("monitor", "turn probing and the keeping of text on or off, before or after it starts")
    .argument("<name>")
    .option("--probe <judge>", "have this judge score a sample of responses on held-out criteria")
    .option("--no-probe", "stop that")
    .option("--held-out <file>", "a rubric for that, in place of the four generic criteria")
    .option("--keep-text", "store the responses of each step's first four groups")
    .option("--no-keep-text", "stop that")
    .action(
      async (name: string, options: Connection & { probe?: string | false; heldOut?: string; keepText?: boolean }) => {
        if (options.heldOut && !options.probe) throw new Error("--held-out needs --probe, with the name of a judge.");
        const probe = options.probe
          ? { judge: options.probe, criteria: await readHeldOutFile(options.heldOut) }
          : options.probe === false
            ? null
            : undefined;
        printRun(
          await withClient(options, (client) => client.setMonitor(name, { probe, keep_text: options.keepText })),
          options,
        );
      },
    );

  const remove = clientCommand("delete", "delete a run with its budget, usage, statistics and kept groups")
    .argument("<name>")
    .action(async (name: string, options: Connection) => {
      await withClient(options, (client) => client.deleteRun(name));
      console.log(plain(`Deleted ${name}.`));
    });

  return commandGroup("runs", "see how runs are going, and cap their spending", [
    list,
    show,
    stepsCommand(),
    criteriaCommand(),
    monitor,
    budget,
    remove,
  ]);
}
