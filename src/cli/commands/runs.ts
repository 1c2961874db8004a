import { Command } from "commander";
import type { Reply } from "../../client/index.ts";
import type { Budget } from "../../runs/shapes.ts";
import { type Connection, clientCommand, jsonCommand, withClient } from "../connect.ts";
import { budgetOf, withBudgetOptions } from "../options.ts";
import { describeUsage, plain, printJson, printTable } from "../output.ts";

type Options = Connection & { json?: boolean };

function describeAmounts(amounts: Budget | null): string {
  const parts = Object.entries(amounts ?? {}).map(([measure, amount]) => `${Number(amount.toFixed(4))} ${measure}`);
  return parts.join(", ") || "none";
}

function printRun(run: Reply<"getRun">, { json }: Options): void {
  const lines = [
    `Run:     ${run.name}`,
    ...run.scorers.map(({ id, settings }) => `Scorer:  ${id} ${JSON.stringify(settings)}`),
    `Budget:  ${describeAmounts(run.budget)}`,
    ...(run.charged ? [`Charged: ${describeAmounts(run.charged)}`] : []),
    `Usage:   ${describeUsage(run.usage)}`,
    ...run.usage_by_key.map((usage) => `  by ${usage.key_id}: ${describeUsage(usage)}`),
  ];
  if (json) printJson(run);
  else console.log(plain(lines.join("\n")));
}

export function runsCommand(): Command {
  const list = jsonCommand("list", "list runs").action(async (options: Options) => {
    const reply = await withClient(options, (client) => client.listRuns());
    if (options.json) return printJson(reply);
    printTable(
      ["run", "method", "budget", "usage"],
      reply.runs.map((run) => [
        run.name,
        String(run.scorers.at(-1)?.settings.method ?? ""),
        describeAmounts(run.budget),
        describeUsage(run.usage),
      ]),
    );
  });

  const show = jsonCommand("show", "show a run's scorer, budget and usage by key")
    .argument("<name>")
    .action(async (name: string, options: Options) =>
      printRun(await withClient(options, (client) => client.getRun(name)), options),
    );

  const budget = withBudgetOptions(
    clientCommand("budget", "cap a run's spending, before or after it starts; this replaces its budget"),
  )
    .argument("<name>")
    .option("--none", "lift the cap")
    .option("--json", "print JSON")
    .action(async (name: string, options: Options & Budget & { none?: boolean }) => {
      const caps = budgetOf(options);
      if (Boolean(caps) === Boolean(options.none))
        throw new Error("Give --calls, --tokens or --cost; or --none alone.");
      printRun(await withClient(options, (client) => client.setBudget(name, caps ?? {})), options);
    });

  return new Command("runs")
    .description("list runs, and cap their spending")
    .addCommand(list)
    .addCommand(show)
    .addCommand(budget);
}
