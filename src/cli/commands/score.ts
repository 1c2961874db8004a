import type { Command } from "commander";
import type { Body, Reply, Rubricate } from "../../client/index.ts";
import type { Scores } from "../../core/rewards/reply.ts";
import { partsOf } from "../../core/rubric/read-row.ts";
import { isCharge } from "../../core/scoring/charges.ts";
import { defaultMethod, methodNames, readsDimensions } from "../../core/scoring/methods.ts";
import { closingTextOf } from "../../core/transcript/policy-part.ts";
import type { ChatText } from "../../core/transcript/read-messages.ts";
import { toMessages } from "../../core/transcript/read-messages.ts";
import { totalUsage } from "../../core/usage.ts";
import { isRecord } from "../../core/validate.ts";
import { eachRow } from "../rows/each-row.ts";
import { groupOf } from "../rows/group-row.ts";
import { type Placed, sentTogether } from "../rows/sent-together.ts";
import { type Connection, clientCommand, withClient } from "../service/connect.ts";
import { countArgument, listArgument, numberArgument, objectArgument } from "../terminal/arguments.ts";
import { describeCharges } from "../terminal/charges.ts";
import { brief, describeUsage, fixed, printJson, printTable, warnOnce } from "../terminal/output.ts";

interface ScoreOptions extends Connection {
  method?: string;
  also?: string[];
  judge?: string;
  reasons?: boolean;
  options?: object;
  concurrency: number;
}

type Row = Record<string, unknown>;
type Sender<Result> = (row: Row) => Promise<Placed<Result>>;

/** Laying a table out takes time by the square of its rows, so a long one is printed in parts. */
const tableRows = 200;

function scoringCommand(name: string, description: string, file: string): Command {
  return clientCommand(name, description)
    .argument("<file>", `${file}; - for standard input`)
    .option(
      "--method <method>",
      `${methodNames.join(", ")} (default: ${name === "rescore" ? "the one that scored the line" : defaultMethod})`,
    )
    .option("--also <methods>", "more methods, separated by commas", listArgument)
    .option("--judge <name>", "a judge named in the service's settings")
    .option("--reasons", "ask the judge for a reason before each verdict")
    .option("--options <json>", "any other field of the request, such as '{\"draws\": 3}'", objectArgument)
    .option("--concurrency <n>", "groups in flight at once", countArgument, 64);
}

/** The service checks the types: it alone knows which are valid. */
function requestOf<Request>({ method, also, judge, reasons, options }: ScoreOptions, groups: object[]): Request {
  return { method, also, judge, reasons, ...options, groups } as Request;
}

/** A group that may need compiling goes alone. If that failed, what its companions had spent would go unreported. */
function senderOf<Request, Result>(options: ScoreOptions, send: (request: Request) => Promise<Result>): Sender<Result> {
  const { method = defaultMethod, also } = requestOf<Row>(options, []);
  const asked = [method, also].flat();
  const needsDimensions = methodNames.some((name) => asked.includes(name) && readsDimensions(name));
  const sendGroup = sentTogether((groups) => send(requestOf(options, groups)));
  return (row) => {
    const group = groupOf(row);
    const { rubric } = group;
    const isCompiled = isRecord(rubric) ? rubric.dimensions : typeof rubric === "string" && rubric.startsWith("cp_");
    return sendGroup(group, needsDimensions && !isCompiled);
  };
}

const groupsFile = "JSONL, one group a line: prompt, rubric and responses";

export function scoreCommand(): Command {
  return scoringCommand("score", "score a file of groups", groupsFile)
    .option("--json", "print JSONL, one group a line, with every verdict")
    .action((file: string, options: ScoreOptions) =>
      printScores(file, options, (client) => senderOf(options, client.rewards)),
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
      printScores(file, options, (client) => {
        const senders = new Map<unknown, (group: object) => Promise<Placed<Reply<"rewards">>>>();
        return (row) => {
          const method = options.method ?? (row.method as string | undefined);
          const rescore =
            senders.get(method) ?? sentTogether((groups) => client.rescore(requestOf({ ...options, method }, groups)));
          senders.set(method, rescore);
          const { rubric, prompt, reference, lengths } = groupOf(row);
          const response_ids = Array.isArray(row.results)
            ? row.results.map((result) => result?.response_id)
            : row.response_ids;
          return rescore({ prompt, rubric, reference, lengths, response_ids });
        };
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
      withClient(options, (client) => {
        const picking = { keep: options.keep, min_reward: options.minReward };
        const select = senderOf(options, (request: Body<"select">) => client.select({ ...request, ...picking }));
        return eachRow(file, {
          concurrency: options.concurrency,
          async send(row) {
            const [{ groups, selected, warnings }, index] = await select(row);
            warnOnce(warnings);
            const group = groups[index];
            const prompt = partsOf(row).prompt ?? (await client.getRubric(group?.rubric_id ?? "")).prompt;
            return { group, picked: selected[index] ?? [], prompt: toMessages(prompt as ChatText, "user") };
          },
          take({ group, picked, prompt }, line, row) {
            const unscored = group?.results.filter(({ status }) => status === "unscored").length;
            if (unscored) {
              console.error(`line ${line}: ${unscored} responses went unscored and could not be picked.`);
              process.exitCode = 1;
            }
            for (const index of picked) {
              const response = toMessages((groupOf(row).responses as ChatText[])[index] as ChatText, "assistant");
              printJson({ messages: [...prompt, ...response], reward: group?.rewards[index] });
            }
          },
        });
      }),
    );
}

async function printScores(
  file: string,
  options: ScoreOptions,
  senderFor: (client: Rubricate) => Sender<Reply<"rewards">>,
): Promise<void> {
  const table: (string | number)[][] = [];
  const charged: string[] = [];
  let heading = options.method ?? "reward";
  const totals = { usage: totalUsage([]), scored: 0, responses: 0, reward: 0 };
  const take = ([reply, place]: Placed<Reply<"rewards">>, line: number, row: Row) => {
    const { groups, usage, summary, warnings, scorer, method } = reply;
    heading = method;
    const group = groups[place];
    if (!group) return;
    if (place === 0) {
      warnOnce(warnings);
      totals.usage = totalUsage([totals.usage, usage]);
      totals.scored += summary.scored;
      totals.responses += summary.total;
      totals.reward += summary.scored * (summary.mean_reward ?? 0);
    }
    if (options.json) return printJson({ line, id: partsOf(row).id, method, scorer, ...group });
    const others = Object.values(group.also ?? {});
    for (const index of group.results.keys()) {
      const rewards = [group, ...others].map((scores) => fixed(scores.rewards[index]));
      for (const charge of describeCharges(group.results[index])) charged.push(`line ${line}, #${index}: ${charge}`);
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
    await withClient(options, (client) => eachRow(file, { ...options, send: senderFor(client), take }));
  } finally {
    const methods = [...new Set([heading, ...(options.also ?? [])])];
    const head = ["line", "#", ...methods, "advantage", "verdicts", "response"];
    for (let start = 0; start < table.length; start += tableRows)
      printTable(head, table.slice(start, start + tableRows));
    for (const charge of charged) console.log(charge);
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
  return result.empty
    ? "empty answer"
    : brief(
        result.verdicts
          .filter(({ on }) => !isCharge(on))
          .map(({ value }) => value)
          .join(" "),
        40,
      );
}

function preview(row: Row, index: number): string {
  const response = (groupOf(row).responses as ChatText[] | undefined)?.[index];
  return response ? brief(closingTextOf(toMessages(response, "assistant")), 40) : "";
}
