import { text } from "node:stream/consumers";
import type { Command } from "commander";
import type { Body, Reply, Rubricate } from "../../client/index.ts";
import type { Domain } from "../../core/rubric/domains.ts";
import { partsOf } from "../../core/rubric/read-row.ts";
import { textOf } from "../../core/transcript/conversation.ts";
import { readText } from "../files/text.ts";
import { type Connection, clientCommand, jsonCommand, withClient } from "../service/connect.ts";
import { countArgument, numberArgument } from "../terminal/arguments.ts";
import { brief, describeUsage, plain, printJson, printTable, warnOnce } from "../terminal/output.ts";
import { commandGroup, withWritingOptions } from "./options.ts";

type WritingOptions = Connection & { domain: Domain; checkCoverage?: boolean };
type Rubric = Reply<"getRubric"> & Partial<Pick<Reply<"compileRubric">, "usage" | "warnings">>;

function describeRubric({ id, prompt, criteria, dimensions = [], compilation }: Rubric): string {
  return [
    `${id}: ${brief(textOf(prompt.at(-1)), 70)}`,
    "",
    ...criteria.map(
      ({ text, weight, category }, index) =>
        `${String(index).padStart(3)}  ${String(weight).padStart(4)}  ${category ? `(${category}) ` : ""}${text}`,
    ),
    ...(compilation ? ["", `${compilation.id}:`] : []),
    ...dimensions.flatMap((each) => [
      "",
      `${each.name} [${each.criteria.join(", ")}]`,
      `  ${each.description}`,
      `  Fails: ${each.failure_clause}`,
    ]),
    ...(compilation?.origin.repairs ?? []).map(
      ({ kind, dimension, criterion = "" }) => `Repair: ${kind} ${criterion} (${dimension})`,
    ),
  ].join("\n");
}

async function printRubric(options: Connection, get: (client: Rubricate) => Promise<Rubric>): Promise<void> {
  const rubric = await withClient(options, get);
  warnOnce(rubric.warnings ?? []);
  if (options.json) return printJson(rubric);
  console.log(plain(describeRubric(rubric)));
  if (rubric.usage) console.error(describeUsage(rubric.usage));
}

async function readRubricFile(file: string, prompt?: string): Promise<Body<"createRubric">> {
  const content = await text(readText(file));
  try {
    const value = JSON.parse(content);
    const parts = Array.isArray(value) ? undefined : partsOf(value);
    return { prompt: prompt ?? parts?.prompt, rubric: parts?.rubric ?? value } as Body<"createRubric">;
  } catch (error) {
    throw new Error(`${file} is not one rubric in JSON: ${(error as Error).message}`);
  }
}

export function rubricsCommand(): Command {
  const create = jsonCommand("create", "store a rubric")
    .argument("<file>", "JSON: a prompt and its rubric, or a list of criteria; - for standard input")
    .option("--prompt <text>", "the prompt, if the file has none")
    .action(async (file: string, options: Connection & { prompt?: string }) => {
      const body = await readRubricFile(file, options.prompt);
      await printRubric(options, (client) => client.createRubric(body));
    });

  const generate = withWritingOptions(jsonCommand("generate", "write a checklist for a prompt"))
    .argument("<prompt>")
    .option("--reference <text>", "a good answer, to take the facts from")
    .option("--compile", "also group it into dimensions")
    .action((prompt: string, options: WritingOptions & { reference?: string; compile?: boolean }) => {
      const { domain, reference, compile, checkCoverage } = options;
      return printRubric(options, (client) =>
        client.generateRubric({ prompt, domain, reference, compile, check_coverage: checkCoverage }),
      );
    });

  const compile = withWritingOptions(jsonCommand("compile", "group a stored rubric's criteria into dimensions"))
    .argument("<id>")
    .option("--again", "make another compilation even if it has one; the first stays its default")
    .action((id: string, options: WritingOptions & { again?: boolean }) => {
      const { domain, again, checkCoverage } = options;
      return printRubric(options, (client) =>
        client.compileRubric(id, { domain, again, check_coverage: checkCoverage }),
      );
    });

  const show = jsonCommand("show", "show a stored rubric")
    .argument("<id>", "a rubric's id, or a compilation's")
    .action((id: string, options: Connection) => printRubric(options, (client) => client.getRubric(id)));

  const list = jsonCommand("list", "list stored rubrics, oldest first")
    .option("--limit <n>", "how many, up to 100", countArgument)
    .option("--after <id>", "start after this one")
    .action(async (options: Connection & { limit?: number; after?: string }) => {
      const page = await withClient(options, (client) =>
        client.listRubrics({ limit: options.limit, after: options.after }),
      );
      if (options.json) return printJson(page);
      printTable(
        ["id", "criteria", "dimensions", "prompt"],
        page.rubrics.map((each) => [
          each.id,
          each.criteria.length,
          each.dimensions?.length ?? "",
          brief(textOf(each.prompt.at(-1)), 50),
        ]),
      );
      if (page.next) console.error(`There are more: --after ${page.next}`);
    });

  const scaffolds = clientCommand("scaffolds", "print RuscaRL prompts for one group, as JSONL")
    .argument("<id>")
    .requiredOption("--progress <share>", "how far training has come, from 0 to 1", numberArgument)
    .option("--group-size <n>", "rollouts in the group", countArgument, 8)
    .action(async (rubric: string, options: Connection & { progress: number; groupSize: number }) => {
      const reply = await withClient(options, (client) =>
        client.scaffolds({ rubric, progress: options.progress, group_size: options.groupSize }),
      );
      for (const scaffold of reply.scaffolds) printJson(scaffold);
    });

  const teacher = clientCommand("teacher", "print the teacher's and the student's prompts for self-distillation")
    .argument("<id>")
    .action(async (rubric: string, options: Connection) =>
      printJson(await withClient(options, (client) => client.teacherContext({ rubric }))),
    );

  return commandGroup("rubrics", "store, generate, compile and read rubrics", [
    create,
    generate,
    compile,
    show,
    list,
    scaffolds,
    teacher,
  ]);
}
