// One small step on a real model, by each contender in turn: its time, its tokens and its agreement with public labels.
import { parseArgs } from "node:util";
import { describeAgreement, type Labelled, readLabelled } from "../harness/labelled.ts";
import { scratchFolder, startService, timed } from "../harness/local.ts";
import type { Group, Verdicts } from "../harness/simulator/workload.ts";
import type { Reply } from "../src/client/index.ts";
import { limits } from "../src/core/limits.ts";
import { post } from "./http.ts";
import { startMeter } from "./meter.ts";
import { isPeer, peerNames, runPeer } from "./peers/peers.ts";
import { runTerse } from "./terse.ts";

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    contenders: { type: "string", default: ["rubricate", "terse", ...peerNames, "reasons"].join() },
    slots: { type: "string", default: "1" },
    sample: { type: "string", default: "2" },
    longest: { type: "string", default: "800" },
  },
});
const [folder, judgeUrl, model] = positionals;
if (!folder || !judgeUrl || !model) {
  console.error("Give DATA_FOLDER BASE_URL MODEL [--slots N] [--sample ROWS_OF_EACH_SET] [--longest CHARACTERS]");
  process.exit(2);
}

/** Evenly spaced among the rows that are short enough for a model on a CPU. */
function sampleOf(rows: Labelled[]): Labelled[] {
  const short = rows.filter(
    ({ prompt, response, criteria }) =>
      response.trim() && [prompt, response, ...criteria].join("").length <= Number(options.longest),
  );
  const count = Math.min(short.length, Number(options.sample));
  return Array.from(
    { length: count },
    (_, index) => short[Math.floor(((index + 0.5) * short.length) / count)] as Labelled,
  );
}

const sets = readLabelled(folder).map(({ name, rows }) => ({ name, rows: sampleOf(rows) }));
const groups = sets
  .flatMap(({ rows }) => rows)
  .map(
    ({ prompt, response, criteria }): Group => ({
      prompt,
      rubric: { criteria: criteria.map((text) => ({ text, weight: 1 })) },
      responses: [response],
    }),
  );

async function play(contender: string, baseUrl: string, model: string): Promise<[number, Verdicts]> {
  const told = { baseUrl, model, concurrency: Number(options.slots) };
  if (contender === "terse") return timed(() => runTerse(told, groups, "explicit"));
  if (isPeer(contender)) return runPeer(contender, told, groups, "explicit");
  const service = await startService(scratchFolder(), {
    JUDGE_BASE_URL: baseUrl,
    JUDGE_MODEL: model,
    JUDGE_TIMEOUT_S: "1800",
  });
  const body = { method: "explicit", reasons: contender === "reasons", deadline_s: limits.deadlineSeconds, groups };
  const [seconds, reply] = await timed(() =>
    post<Reply<"rewards">>(`${service.url}/v1/rewards`, service.key, JSON.stringify(body)),
  );
  await service.stop();
  const results = reply.groups.flatMap(({ results }) => results);
  return [
    seconds,
    results.map((each) => (each.status === "scored" ? each.verdicts.map(({ value }) => value === 1) : null)),
  ];
}

for (const contender of options.contenders.split(",")) {
  const meter = await startMeter(new URL(judgeUrl));
  const [seconds, verdicts] = await play(contender, meter.baseUrl, model);
  const { calls, input, cached, output, busyMs } = meter.stop();
  console.log(
    `${contender}: ${seconds.toFixed(0)} s (the server worked ${(busyMs / 1000).toFixed(0)} s), ${calls} calls, ${input} tokens in (${cached} cached), ${output} out`,
  );
  for (const { name, rows } of sets)
    console.log(`  ${name}: ${describeAgreement(rows, verdicts.splice(0, rows.length))}`);
}
