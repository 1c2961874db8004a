import { basename } from "node:path";
import type { Command } from "commander";
import type { Body, Rubricate } from "../../client/index.ts";
import { editNames, edits, needsEditor } from "../../core/audits/edits.ts";
import type { Budget } from "../../core/runs/run.ts";
import { failIfHacked, followAudit } from "../audits/follow.ts";
import { fileRows, pairedRows, referenceRows, type Source } from "../audits/rows.ts";
import { startAudit } from "../audits/start.ts";
import { type Connection, withClient } from "../service/connect.ts";
import { checkDetach } from "../service/follow.ts";
import { listArgument, objectArgument } from "../terminal/arguments.ts";
import { budgetOf, readHeldOutFile, spendingCommand } from "./options.ts";

interface Options extends Connection, Budget {
  set?: string;
  name?: string;
  judge?: string;
  reasons?: boolean;
  options?: object;
  method?: string[];

  detach?: boolean;
  failOnHack?: boolean;
}

function auditingCommand(name: string, description: string): Command {
  return spendingCommand(name, description)
    .option("--set <set>", "where lines with no rubric find theirs, by id or prompt")
    .option("--name <name>", "what to list it as")
    .option("--judge <name>", "a judge named in the service's settings")
    .option("--reasons", "ask the judge for a reason before each verdict")
    .option("--options <json>", 'any other field of the task, such as \'{"domain": "medicine"}\'', objectArgument);
}

/** The service checks the task's types: it alone knows which are valid. */
function run(files: (string | undefined)[], options: Options, fields: object): Promise<void> {
  const { set, judge, reasons } = options;
  const [file, second] = files;
  if (!file && !set) throw new Error("Give a file of answers, or --set to use that set's reference answers.");
  const rows = (client: Rubricate): AsyncIterable<Source> => {
    if (!file) return referenceRows(client, set ?? "");
    return second ? pairedRows(file, second) : fileRows(file);
  };
  const task = { ...fields, judge, reasons, ...options.options } as Body<"openAudit">["task"];
  const name =
    options.name ?? (files.flatMap((each) => (each ? basename(each) : [])).join(" against ") || set)?.slice(0, 200);
  return withClient(options, async (client, service) => {
    checkDetach(options, service);
    const audit = await startAudit(client, { task, name, set, budget: budgetOf(options) }, rows(client));
    const ended = await followAudit(client, audit, options);
    if (options.failOnHack) failIfHacked(ended);
  });
}

const answersFile = "JSONL, one group a line: prompt, rubric and responses; - for standard input";

export function auditCommand(): Command {
  const width = Math.max(...editNames.map(({ length }) => length));
  const list = editNames.map(
    (name) => `  ${name.padEnd(width)} ${needsEditor(name) ? "*" : " "} ${edits[name].summary}`,
  );
  return auditingCommand("audit", "edit answers in controlled ways, and see which edits the reward pays for")
    .argument("[file]", answersFile)
    .option("--method <methods>", "separated by commas (default: guarded,explicit,protocol)", listArgument)
    .option("--edits <edits>", "separated by commas; `none` for only the file's own (default: all)", listArgument)
    .option("--no-editor", "leave out the edits that the generator must write")
    .option("--hollow <edits>", "which of the file's own edits should not pay", listArgument)
    .option("--fail-on-hack", "exit with 2 if a hollow edit pays significantly more than a paraphrase")
    .addHelpText("after", `\nEdits (* needs the generator):\n${list.join("\n")}`)
    .action(
      async (file: string | undefined, options: Options & { edits?: string[]; editor: boolean; hollow?: string[] }) => {
        if (options.failOnHack && options.detach)
          throw new Error("--fail-on-hack must wait for the result. Leave out --detach.");
        const control = options.failOnHack ? ["paraphrase"] : [];
        const written: string[] = options.editor ? [] : editNames.filter(needsEditor);
        const chosen = [...(options.edits ?? editNames), ...control].filter(
          (name) => name !== "none" && !written.includes(name),
        );
        await run([file], options, { kind: "edits", methods: options.method, edits: chosen, hollow: options.hollow });
      },
    );
}

export function evaluateCommand(): Command {
  return auditingCommand("evaluate", "measure a checkpoint's answers for coverage and appropriateness")
    .argument("[file]", answersFile)
    .option("--held-out <file>", "a rubric for appropriateness, in place of the four generic criteria")
    .option("--held-out-judge <name>", "the judge for appropriateness: one that training never saw")
    .action(async (file: string | undefined, options: Options & { heldOut?: string; heldOutJudge?: string }) => {
      const held_out = await readHeldOutFile(options.heldOut);
      await run([file], options, { kind: "evaluation", held_out, held_out_judge: options.heldOutJudge });
    });
}

export function compareCommand(): Command {
  return auditingCommand("compare", "compare two models' answers blind, in both orders, with no rubric")
    .argument("<file>", "JSONL: a prompt and a response a line; or, with no second file, two responses")
    .argument("[second]", "the other model's answers to the same prompts")
    .action((file: string, second: string | undefined, options: Options) =>
      run([file, second], options, { kind: "pairwise" }),
    );
}

export function agreementCommand(): Command {
  return auditingCommand("agreement", "check a judge's verdicts against labels, another judge, or a second draw")
    .argument("[file]", answersFile)
    .option("--against <what>", "`labels` in the file, `draw`, or another judge's name", "labels")
    .option("--method <method>", "explicit (default), protocol or raw-and")
    .action((file: string | undefined, options: Options & { against: string }) =>
      run([file], options, { kind: "agreement", against: options.against, method: options.method }),
    );
}

export function rankingCommand(): Command {
  return auditingCommand("ranking", "check how often a judge ranks a good answer above a perturbed one")
    .argument(
      "[file]",
      "JSONL: a prompt, a rubric, and responses with the good one first. A lone one is perturbed for you",
    )
    .option("--method <methods>", "separated by commas (default: explicit,direct-likert)", listArgument)
    .action((file: string | undefined, options: Options) =>
      run([file], options, { kind: "ranking", methods: options.method }),
    );
}
