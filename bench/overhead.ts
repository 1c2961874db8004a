// What the service itself costs, with a judge that answers at once, beside a Worker that only calls that judge.
// The judge and this client share the service's cores. The services take turns, so that other load falls on all alike.

import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { median, type Service, scratchFolder, startService, startSimulator, timed } from "../harness/local.ts";
import { checkRewards, makeStep, shapes } from "../harness/simulator/workload.ts";
import { bodiesOf, sendAll } from "./contenders.ts";
import { cpuMs } from "./cpu.ts";
import { post } from "./http.ts";
import { commandServing } from "./variant.ts";

const { values: options } = parseArgs({
  options: { beside: { type: "string", multiple: true, default: [] }, rounds: { type: "string", default: "9" } },
});
const commands = {
  Rubricate: undefined,
  ...Object.fromEntries(options.beside.map((checkout) => [checkout, resolve(checkout, "dist/cli.js")])),
  "A bare Worker": await commandServing("bare-worker.ts"),
};
const judge = (await startSimulator())("instant");
const services = await Promise.all(
  Object.values(commands).map((command) => startService(scratchFolder(), { JUDGE_BASE_URL: judge.baseUrl }, command)),
);
const explicit = { method: "explicit" } as const;
const freshGroups = (count: number) => makeStep({ ...shapes.wide, groups: count, responses: 8 }, crypto.randomUUID());

interface Cost {
  seconds: number;
  cpuMs: number;
}

async function score(service: Service, count: number, arrival: "step" | "group"): Promise<Cost> {
  const groups = freshGroups(count);
  const bodies = bodiesOf(groups, arrival, explicit);
  const before = cpuMs(service);
  const [seconds, rewards] = await timed(() => sendAll(service, bodies, 32));
  const cost = { seconds, cpuMs: cpuMs(service) - before };
  checkRewards(groups, "explicit", rewards);
  return cost;
}

async function askJudge(): Promise<Cost> {
  const calls = bodiesOf(freshGroups(1), "response", explicit).map((content) =>
    JSON.stringify({ messages: [{ content }] }),
  );
  const [seconds] = await timed(() =>
    Promise.all(calls.map((body) => post(`${judge.baseUrl}/chat/completions`, "", body))),
  );
  return { seconds, cpuMs: 0 };
}

/** The median cost of each, over rounds in which each has a turn. Every other round goes in reverse. */
async function inTurns(rounds: number, turns: (() => Promise<Cost>)[]): Promise<Cost[]> {
  const all = turns.map((turn) => ({ turn, costs: [] as Cost[] }));
  for (let round = 0; round < rounds; round++)
    for (const { turn, costs } of round % 2 ? all.toReversed() : all) costs.push(await turn());
  return all.map(({ costs }) => ({
    seconds: median(costs.map((cost) => cost.seconds)),
    cpuMs: median(costs.map((cost) => cost.cpuMs)),
  }));
}

const turnsOf = (count: number, arrival: "step" | "group") =>
  services.map((service) => () => score(service, count, arrival));
const row = (figures: number[]) => Object.fromEntries(Object.keys(commands).map((name, at) => [name, figures[at]]));

async function rates(arrival: "step" | "group", name: string) {
  const costs = await inTurns(Number(options.rounds), turnsOf(128, arrival));
  const responses = 128 * 8;
  return {
    [`Rewards a second: ${name}`]: row(costs.map(({ seconds }) => Math.round(responses / seconds))),
    [`CPU µs a response: ${name}`]: row(costs.map((cost) => Math.round((1000 * cost.cpuMs) / responses))),
  };
}

await inTurns(1, turnsOf(1024, "group"));
const [direct = 0, ...lone] = (await inTurns(300, [askJudge, ...turnsOf(1, "group")])).map(({ seconds }) => seconds);
console.table({
  ...(await rates("group", "a request for each group of 8, 32 at once")),
  ...(await rates("step", "128 groups in one request")),
  [`Milliseconds added to a lone group, on the judge's ${(1000 * direct).toFixed(1)}`]: row(
    lone.map((seconds) => Number((1000 * (seconds - direct)).toFixed(1))),
  ),
});
await Promise.all(services.map((service) => service.stop()));
