// What the service itself costs, with a judge that answers at once, beside a Worker that only calls that judge.
// The judge and this client share the service's cores. The two take turns, so that other load falls on both alike.

import { median, type Service, scratchFolder, startService, startSimulator, timed } from "../harness/local.ts";
import { checkRewards, makeStep, shapes } from "../harness/simulator/workload.ts";
import { bodiesOf, sendAll } from "./contenders.ts";
import { post } from "./http.ts";
import { commandServing } from "./variant.ts";

const judge = (await startSimulator())("instant");
const settings = { JUDGE_BASE_URL: judge.baseUrl };
const ours = await startService(scratchFolder(), settings);
const bare = await startService(scratchFolder(), settings, await commandServing("bare-worker.ts"));
const explicit = { method: "explicit" } as const;
const freshGroups = (count: number) => makeStep({ ...shapes.wide, groups: count, responses: 8 }, crypto.randomUUID());

async function score(service: Service, count: number, arrival: "step" | "group"): Promise<number> {
  const groups = freshGroups(count);
  const bodies = bodiesOf(groups, arrival, explicit);
  const [seconds, rewards] = await timed(() => sendAll(service, bodies, 32));
  checkRewards(groups, "explicit", rewards);
  return seconds;
}

async function askJudge(): Promise<number> {
  const calls = bodiesOf(freshGroups(1), "response", explicit).map((content) =>
    JSON.stringify({ messages: [{ content }] }),
  );
  return (await timed(() => Promise.all(calls.map((body) => post(`${judge.baseUrl}/chat/completions`, "", body)))))[0];
}

/** The median seconds of each, over rounds in which each has a turn. */
async function inTurns(rounds: number, turns: (() => Promise<number>)[]): Promise<number[]> {
  const seconds = turns.map((): number[] => []);
  for (let round = 0; round < rounds; round++)
    for (const [index, turn] of turns.entries()) seconds[index]?.push(await turn());
  return seconds.map(median);
}

const both = (count: number, arrival: "step" | "group") =>
  [ours, bare].map((service) => () => score(service, count, arrival));
const row = ([Rubricate, floor]: number[]) => ({ Rubricate, "A bare Worker": floor });
const rates = async (arrival: "step" | "group") =>
  row((await inTurns(9, both(128, arrival))).map((seconds) => Math.round((128 * 8) / seconds)));

await inTurns(1, both(1024, "group"));
const [direct = 0, ...lone] = await inTurns(300, [askJudge, ...both(1, "group")]);
console.table({
  "Rewards a second: a request for each group of 8, 32 at once": await rates("group"),
  "Rewards a second: 128 groups in one request": await rates("step"),
  [`Milliseconds added to a lone group, on the judge's ${(1000 * direct).toFixed(1)}`]: row(
    lone.map((seconds) => Number((1000 * (seconds - direct)).toFixed(1))),
  ),
});
await Promise.all([ours.stop(), bare.stop()]);
