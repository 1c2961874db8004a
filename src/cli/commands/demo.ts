import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Command } from "commander";
import { Rubricate } from "../../client/index.ts";
import type { Scores } from "../../core/rewards/reply.ts";
import type { Criterion, Dimension } from "../../core/rubric/rubric.ts";
import type { ComponentName } from "../../core/scoring/charges.ts";
import { chargeNames } from "../../core/scoring/charges.ts";
import { embeddedNotice } from "../../llm/models.ts";
import { modelOption } from "../embedded/choice.ts";
import type { EmbeddedJudge } from "../embedded/judge.ts";
import { DataFolder } from "../service/data-folder.ts";
import { packagePath, startService } from "../service/local-service.ts";
import { describeCharges } from "../terminal/charges.ts";
import { brief, describeUsage, fixed, printTable } from "../terminal/output.ts";

interface Example {
  prompt: string;
  rubric: { criteria: Criterion[]; dimensions: Dimension[] };
  responses: string[];
}

const answerNames = ["focused", "padded", "wrong"];

export function demoCommand(): Command {
  return new Command("demo")
    .description("score a bundled group under guarded, explicit and protocol, and exit")
    .addOption(modelOption())
    .action(async ({ model }: { model?: string }) => {
      // A new folder, so that every verdict shown comes from the judge just now.
      const folder = new DataFolder(mkdtempSync(join(tmpdir(), "rubricate-demo-")));
      process.once("exit", () => rmSync(folder.path, { recursive: true, force: true }));
      const service = await startService(folder, { model });
      try {
        const example: Example = JSON.parse(readFileSync(packagePath("examples/fever.jsonl"), "utf8"));
        const missing = service.usesEmbedded ? await loadOrExplain(service.embedded, Boolean(model)) : undefined;
        await show(new Rubricate(service), missing ? rulesOnly(example) : example);
        if (missing) console.log(missingJudge(missing, example));
      } finally {
        await service.stop();
      }
    });
}

/** Gives the reason if the default model cannot be had. A model that the user chose must load. */
async function loadOrExplain(embedded: EmbeddedJudge, isChosen: boolean): Promise<string | undefined> {
  console.log(
    `${embeddedNotice}\nLoading ${embedded.name}. After any download, the demo takes a minute or two on 2 cores.`,
  );
  try {
    await embedded.load();
    return undefined;
  } catch (error) {
    if (isChosen) throw error;
    console.log("It could not be loaded, so only the criteria that a rule checks are scored.");
    return (error as Error).message;
  }
}

function rulesOnly({ rubric, ...example }: Example): Example {
  const criteria = rubric.criteria.filter(({ rule }) => rule);
  const dimensions = rubric.dimensions
    .map((dimension) => ({
      ...dimension,
      criteria: dimension.criteria
        .map((index) => criteria.indexOf(rubric.criteria[index] as Criterion))
        .filter((index) => index >= 0),
    }))
    .filter((dimension) => dimension.criteria.length > 0);
  return { ...example, rubric: { criteria, dimensions } };
}

function missingJudge(cause: string, { rubric: { criteria } }: Example): string {
  return [
    `\nNo judge ran. ${criteria.filter(({ rule }) => !rule).length} of the ${criteria.length} criteria, and every dimension's description, need one.`,
    `Cause: ${cause}`,
    "For the whole demo, run it again, give it another model with --model, or set JUDGE_BASE_URL and JUDGE_MODEL.",
  ].join("\n");
}

async function show(client: Rubricate, example: Example): Promise<void> {
  console.log(`\nPrompt (an example, not medical advice): ${example.prompt}`);
  for (const [index, response] of example.responses.entries()) {
    console.log(`  ${answerNames[index]}, ${response.split(/\s+/).length} words: ${brief(response, 90)}`);
  }
  const { criteria, dimensions } = example.rubric;
  console.log(
    "\nguarded, the default: credit for criteria and dimensions, less charges, from one call for each answer.",
  );
  const { groups, judge, usage } = await client.rewards({ groups: [example] });
  const scores = groups[0] as Scores;
  const { results } = scores;
  const componentCells = (name: ComponentName) => results.map(({ components }) => fixed(components?.[name]));
  printTable(
    ["", "weight", ...answerNames],
    [
      ...criteria.map(({ text, weight, rule }, index) => [
        `${brief(text, 62)}${rule ? " (rule)" : ""}`,
        weight,
        ...verdictCells(scores, "criterion", index),
      ]),
      ...dimensions.map(({ name }, index) => [`Dimension: ${name}`, "", ...verdictCells(scores, "dimension", index)]),
      ...(["credit", ...chargeNames] as const).map((name) => [name, "", ...componentCells(name)]),
      ["REWARD", "", ...scores.rewards.map((value) => fixed(value))],
      ["ADVANTAGE", "", ...scores.advantages.map((value) => fixed(value))],
    ],
  );
  for (const [index, result] of results.entries()) {
    for (const charge of describeCharges(result)) console.log(`${answerNames[index]}: ${charge}`);
    if (result.status === "scored") continue;
    console.error(`unscored: ${brief(result.error.message, 300)}`);
    process.exitCode = 1;
  }

  console.log("\nThe same verdicts by the papers' formulas: explicit sums the criteria, and protocol the dimensions.");
  const verdicts = results.map((result) => (result.status === "scored" ? result.verdicts : null));
  const rows = (["explicit", "protocol"] as const).map(async (method) => {
    const reply = await client.aggregate({ method, groups: [{ rubric: example.rubric, verdicts }] });
    return [method, ...reply.groups.flatMap(({ rewards }) => rewards).map((value) => fixed(value))];
  });
  printTable(["REWARD", ...answerNames], await Promise.all(rows));
  if (usage.judge_calls > 0) console.log(`Judged by ${judge.model}: ${describeUsage(usage)}.`);
}

function verdictCells({ results }: Scores, on: string, index: number): string[] {
  return results.map((result) => {
    if (result.status === "unscored") return "unscored";
    const verdict = result.verdicts.find((each) => each.on === on && each.index === index);
    return verdict ? (verdict.value === 1 ? "yes" : "no") : "";
  });
}
