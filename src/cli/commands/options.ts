import { Command, Option } from "commander";
import type { Rubricate } from "../../client/index.ts";
import { limits } from "../../core/limits.ts";
import { domainSchema } from "../../core/rubric/domains.ts";
import type { SetItem } from "../../core/rubric/read-row.ts";
import type { Budget } from "../../core/runs/run.ts";
import { textOf } from "../../core/transcript/conversation.ts";
import { readDataset } from "../files/read-dataset.ts";
import { type Connection, jsonCommand, withClient } from "../service/connect.ts";
import { numberArgument } from "../terminal/arguments.ts";
import { printJson, printTable } from "../terminal/output.ts";

export function withWritingOptions(command: Command): Command {
  return command
    .addOption(new Option("--domain <domain>", "the kind of prompt").choices(domainSchema.options).default("general"))
    .option("--check-coverage", "have the generator confirm that each description covers its criteria");
}

export function withBudgetOptions(command: Command): Command {
  return command
    .option("--calls <n>", "cap the judge and generator calls", numberArgument)
    .option("--tokens <n>", "cap input and output tokens together", numberArgument)
    .option("--cost <amount>", "cap the money, at the prices in the service's settings", numberArgument);
}

export function budgetOf({ calls, tokens, cost }: Budget): Budget | undefined {
  return (calls ?? tokens ?? cost) === undefined ? undefined : { calls, tokens, cost };
}

/** A command that starts work in the background. */
export function spendingCommand(name: string, description: string): Command {
  return withBudgetOptions(jsonCommand(name, description)).option("--detach", "return at once, and leave it running");
}

/** A file of any format that `import` reads, holding one rubric or a plain list of criteria. */
export async function readHeldOutFile(file: string | undefined): Promise<unknown> {
  if (!file) return undefined;
  const items: SetItem[] = [];
  for await (const reading of readDataset(file, { columns: {}, ignored: [] })) {
    if ("error" in reading) throw new Error(`${file}, ${reading.place}: ${reading.error} ${heldOutAdvice}`);
    if (items.push(reading.item) > limits.criteria) break;
  }
  const rubric = items[0]?.rubric;
  if (rubric && items.length === 1) return { criteria: rubric.criteria, weighting: rubric.weighting };
  if (items.length === 0 || items.some((item) => item.rubric)) throw new Error(`${file}: ${heldOutAdvice}`);
  return items.map(({ prompt }) => textOf(prompt[0]));
}

const heldOutAdvice =
  'Give one rubric, such as {"criteria": ["Answers the question first"]}, or one criterion a line in a .txt file.';

export function commandGroup(name: string, description: string, members: Command[]): Command {
  return members.reduce((group, member) => group.addCommand(member), new Command(name).description(description));
}

/** Prints the reply as JSON, or else its rows under `head`. */
export function listCommand<T>(
  description: string,
  get: (client: Rubricate) => Promise<T>,
  head: string[],
  rowsOf: (reply: T) => (string | number)[][],
): Command {
  return jsonCommand("list", description).action(async (options: Connection) => {
    const reply = await withClient(options, get);
    if (options.json) printJson(reply);
    else printTable(head, rowsOf(reply));
  });
}
