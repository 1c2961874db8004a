import type { Command } from "commander";
import type { Body, Reply, Rubricate } from "../../client/index.ts";
import { totalUsage } from "../../judge/spend.ts";
import type { Scores } from "../../rewards/shapes.ts";
import { type ChatText, toMessages } from "../../rubric/conversation.ts";
import { partsOf } from "../../rubric/read-row.ts";
import { methodNames } from "../../scoring/methods.ts";
import { countArgument, listArgument, numberArgument, objectArgument } from "../arguments.ts";
import { type Connection, clientCommand, withClient } from "../connect.ts";
import { eachRow } from "../each-row.ts";
import { groupOf } from "../group-row.ts";
import { brief, describeUsage, fixed, printJson, printTable, warnOnce } from "../output.ts";

interface ScoreOptions extends Connection {
  method: string;
  also?: string[];
  judge?: string;
  reasons?: boolean;
  options?: object;
  concurrency: number;
  json?: boolean;
}

type Row = Record<string, unknown>;

/** Laying a table out takes time by the square of its rows, so a long one is printed in parts. */
const tableRows = 200;

function scoringCommand(name: string, description: string, file: string): Command {
  return clientCommand(name, description)
    .argument("<file>", `${file}; - for standard input`)
    .option("--method <method>", methodNames.join(", "), "protocol")
    .option("--also <methods>", "more methods, separated by commas", listArgument)
    .option("--judge <name>", "a judge named in the service's settings")
    .option("--reasons", "ask the judge for a reason before each verdict")
    .option("--options <json>", "any other field of the request, such as '{\"draws\": 3}'", objectArgument)
    .option("--concurrency <n>", "groups in flight at once", countArgument, 64);
}

/** The service checks the types: it alone knows which are valid. */
function requestOf<Request>({ method, also, judge, reasons, options }: ScoreOptions, group: object): Request {
  return { method, also, judge, reasons, ...options, groups: [group] } as Request;
}

const groupsFile = "JSONL, one group a line: prompt, rubric and responses";

export function scoreCommand(): Command {
  return scoringCommand("score", "score a file of groups", groupsFile)
    .option("--json", "print JSONL, one group a line, with every verdict")
    .action((file: string, options: ScoreOptions) =>
      printScores(file, options, (client, row) => client.rewards(requestOf(options, groupOf(row)))),
    );
}

export function rescoreCommand(): Command {
  return scoringCommand(
    "rescore",
    "recompute stored verdicts under other weights or another method",
    "what `score --json` printed",
  )
    .option("--json", "print JSONL, one group a line, with every verdict")
    .action((file: string, options: ScoreOptions) =>
      printScores(file, options, (client, row) => {
        const { rubric, prompt, reference, lengths } = groupOf(row);
        const response_ids = Array.isArray(row.results)
          ? row.results.map((result) => result?.response_id)
          : row.response_ids;
        return client.rescore(requestOf(options, { prompt, rubric, reference, lengths, response_ids }));
      }),
    );
}

export function selectCommand(): Command {
  return scoringCommand(
    "select",
    "print each group's best responses as chat JSONL, for supervised training",
    groupsFile,
  )
    .option("--keep <n>", "the most to pick from a group", countArgument, 1)
    .option("--min-reward <reward>", "pick nothing below this", numberArgument, 0)
    .action((file: string, options: ScoreOptions & { keep: number; minReward: number }) =>
      withClient(options, (client) =>
        eachRow(file, {
          concurrency: options.concurrency,
          async send(row) {
            const request = requestOf<Body<"select">>(options, groupOf(row));
            const reply = await client.select({ ...request, keep: options.keep, min_reward: options.minReward });
            const prompt = partsOf(row).prompt ?? (await client.getRubric(reply.groups[0]?.rubric_id ?? "")).prompt;
            return { ...reply, prompt: toMessages(prompt as ChatText, "user") };
          },
          take({ selected, groups, warnings, prompt, summary }, line, row) {
            warnOnce(warnings);
            if (summary.scored < summary.total) {
              console.error(
                `line ${line}: ${summary.total - summary.scored} responses went unscored and could not be picked.`,
              );
              process.exitCode = 1;
            }
            for (const index of selected[0] ?? []) {
              const response = toMessages((groupOf(row).responses as ChatText[])[index] as ChatText, "assistant");
              printJson({ messages: [...prompt, ...response], reward: groups[0]?.rewards[index] });
            }
          },
        }),
      ),
    );
}

async function printScores(
  file: string,
  options: ScoreOptions,
  send: (client: Rubricate, row: Row) => Promise<Reply<"rewards">>,
): Promise<void> {
  const table: (string | number)[][] = [];
  const totals = { usage: totalUsage([]), scored: 0, responses: 0, reward: 0 };
  const take = ({ groups: [group], usage, summary, warnings, scorer }: Reply<"rewards">, line: number, row: Row) => {
    if (!group) return;
    warnOnce(warnings);
    totals.usage = totalUsage([totals.usage, usage]);
    totals.scored += summary.scored;
    totals.responses += summary.total;
    totals.reward += summary.scored * (summary.mean_reward ?? 0);
    if (options.json) return printJson({ line, id: partsOf(row).id, scorer, ...group });
    const others = Object.values(group.also ?? {});
    for (const index of group.results.keys()) {
      const rewards = [group, ...others].map((scores) => fixed(scores.rewards[index]));
      table.push([
        line,
        index,
        ...rewards,
        fixed(group.advantages[index]),
        outcomeOf(group, index),
        preview(row, index),
      ]);
    }
  };
  try {
    await withClient(options, (client) => eachRow(file, { ...options, send: (row) => send(client, row), take }));
  } finally {
    const methods = [...new Set([options.method, ...(options.also ?? [])])];
    const head = ["line", "#", ...methods, "advantage", "verdicts", "response"];
    for (let start = 0; start < table.length; start += tableRows)
      printTable(head, table.slice(start, start + tableRows));
  }
  const mean = totals.scored > 0 ? totals.reward / totals.scored : null;
  console.error(
    `Scored ${totals.scored}/${totals.responses} responses, mean reward ${fixed(mean)}. ${describeUsage(totals.usage)}.`,
  );
  if (totals.scored < totals.responses) process.exitCode = 1;
}

function outcomeOf({ results }: Scores, index: number): string {
  const result = results[index];
  if (result?.status !== "scored") return `unscored: ${result?.error.code}`;
  return result.empty ? "empty answer" : brief(result.verdicts.map(({ value }) => value).join(" "), 40);
}

function preview(row: Row, index: number): string {
  const response = (groupOf(row).responses as ChatText[] | undefined)?.[index];
  return response ? brief(toMessages(response, "assistant").at(-1)?.content ?? "", 40) : "";
}
