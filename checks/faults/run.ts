// A long training run against a judge that misbehaves, while the service is killed. docs/checks.md has the method.
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { scratchFolder, startService } from "../../harness/local.ts";
import { type Group, type Method, makeStep, plantedRewards } from "../../harness/simulator/workload.ts";
import type { Body, Reply } from "../../src/client/index.ts";
import { startFaultyJudge } from "./faulty-judge.ts";

const number = (value: number) => ({ type: "string", default: String(value) }) as const;
const { values } = parseArgs({ options: { steps: number(300), kills: number(5), faults: number(0.1) } });
const [steps, kills] = [Number(values.steps), Number(values.kills)];
const shape = { groups: 64, responses: 8, criteria: 12, characters: [200, 1000] as [number, number] };
const total = steps * shape.groups * shape.responses;

/** Each has a run of its own and a share of the steps, and sends them as one kind of trainer does. */
const trainers: { method: Method; requests(groups: Group[]): Group[][]; options?: Partial<Body<"rewards">> }[] = [
  { method: "explicit", requests: (groups) => [groups] },
  { method: "protocol", requests: (groups) => groups.map((group) => [group]) },
  { method: "protocol", requests: (groups) => [groups], options: { on_failure: "fill" } },
  { method: "explicit", requests: (groups) => groups.map((group) => [group]), options: { on_failure: "fill" } },
  { method: "explicit", requests: (groups) => [groups.slice(0, 32), groups.slice(32)], options: { items_per_call: 6 } },
  {
    method: "explicit",
    requests: (groups) => groups.flatMap((group) => group.responses.map((one) => [{ ...group, responses: [one] }])),
    options: { on_failure: "fill", group_size: shape.responses, deadline_s: 30 },
  },
];

const judge = await startFaultyJudge(Number(values.faults));
const data = scratchFolder();
const settings = { JUDGE_BASE_URL: judge.baseUrl, JUDGE_TIMEOUT_S: "10" };
let service = await startService(data, settings);
// The one client outlives every restart, with its default settings.
const { client, url } = service;
await client.setBudget("trainer-1", { calls: 10 * total });

const tally = { rewards: 0, wrong: 0, unscored: 0, lost: 0 };
type Result = Reply<"rewards">["groups"][number]["results"][number];
const kept: {
  options: Pick<Body<"rescore">, "method" | "items_per_call">;
  groups: Body<"rescore">["groups"];
  rewards: (number | null)[];
}[] = [];

async function train(index: number): Promise<void> {
  const { method, requests, options } = trainers[index] as (typeof trainers)[number];
  for (let step = 0; step * trainers.length + index < steps; step++) {
    const groups = makeStep(shape, `${index} ${step}`);
    const replies = await Promise.all(
      requests(groups).map((some) =>
        client.rewards({ method, run: `trainer-${index}`, step, ...options, groups: some }),
      ),
    );
    const scored = replies.flatMap((reply) => reply.groups);
    const results: Result[] = scored.flatMap((group) => group.results);
    const rewards = scored
      .flatMap((group) => group.rewards)
      .map((reward, place) => (results[place]?.status === "scored" ? reward : null));
    const truth = plantedRewards(groups, method);
    tally.rewards += rewards.length;
    tally.unscored += results.filter(({ status }) => status === "unscored").length;
    tally.wrong += truth.filter(
      (reward, place) =>
        results[place]?.status !== "unscored" && !(Math.abs(reward - (rewards[place] ?? Number.NaN)) < 1e-9),
    ).length;
    const ids = scored.map((group) => ({
      rubric: group.compilation_id,
      response_ids: group.results.map(({ response_id = "" }) => response_id),
    }));
    kept.push({ options: { method, items_per_call: options?.items_per_call }, groups: ids, rewards });
  }
}

async function sabotage(): Promise<void> {
  for (let kill = 1; kill <= kills; kill++) {
    while ((judge.counts.sound ?? 0) < (total * kill) / (kills + 1)) await sleep(20);
    await service.stop("SIGKILL");
    await sleep(1000);
    service = await startService(data, settings, undefined, new URL(url).port);
    console.log(`Killed and restarted after ${tally.rewards} rewards.`);
  }
}

await Promise.all([sabotage(), ...[...trainers.keys()].map(train)]);
// Well inside a lease's life, so that a leaked slot cannot have expired.
await sleep(3000);
const held = (await client.status()).judges.reduce((sum, { in_flight, waiting }) => sum + in_flight + waiting, 0);

// Rescoring has no text, so only a stored verdict can answer.
for (const { options, groups, rewards } of kept) {
  const again = (await client.rescore({ ...options, groups })).groups.flatMap((group) => group.rewards);
  tally.lost += rewards.filter((reward, place) => reward !== null && reward !== again[place]).length;
}
await service.stop();

console.log("The judge's replies:", judge.counts);
const checks: [string, boolean][] = [
  [`${tally.rewards} of ${total} rewards came back`, tally.rewards === total],
  [`${tally.wrong} differ from the planted truth and are not flagged`, tally.wrong === 0],
  [`${tally.unscored} went unscored`, tally.unscored < Math.max(2, total / 10_000)],
  [`${tally.lost} stored verdicts were lost`, tally.lost === 0],
  [`${held} of the judge's slots are still held`, held === 0],
];
for (const [finding, isSound] of checks) console.log(`${isSound ? "ok  " : "FAIL"}  ${finding}`);
process.exit(checks.every(([, isSound]) => isSound) ? 0 : 1);
