import { type Command, Option } from "commander";
import { domainSchema } from "../generate/domains.ts";
import type { Budget } from "../runs/shapes.ts";
import { numberArgument } from "./arguments.ts";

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
