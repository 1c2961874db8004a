// What the service itself costs, with a judge that answers at once. The judge and this client share its cores.
import { Agent, request } from "node:http";
import { json } from "node:stream/consumers";
import type { Reply } from "../src/client/index.ts";
import { median, scratchFolder, startService, startSimulator, timed } from "./local.ts";
import { checkRewards, type Group, makeStep, shapes } from "./workload.ts";

const judge = (await startSimulator())("instant");
const service = await startService(scratchFolder(), { JUDGE_BASE_URL: judge.baseUrl });
const agent = new Agent({ keepAlive: true });

/** Not fetch, which takes several times the CPU from the service. */
function post<T>(url: string, body: string): Promise<T> {
  return new Promise((resolve, reject) => {
    const options = { method: "POST", agent, headers: { authorization: `Bearer ${service.key}` } };
    request(url, options, (response) => resolve(json(response) as Promise<T>))
      .on("error", reject)
      .end(body);
  });
}

const freshGroups = (count: number) => makeStep({ ...shapes.wide, groups: count, responses: 8 }, crypto.randomUUID());
const bodyOf = (groups: Group[]) =>
  JSON.stringify({ method: "explicit", groups: groups.map((group) => ({ ...group, rubric: group.rubric.criteria })) });

async function score(groups: Group[], perRequest: number, inFlight: number): Promise<number> {
  const bodies = Array.from({ length: groups.length / perRequest }, (_, index) =>
    bodyOf(groups.slice(index * perRequest, (index + 1) * perRequest)),
  );
  const replies: Reply<"rewards">[] = [];
  const queue = bodies.entries();
  const sender = async () => {
    for (const [index, body] of queue) replies[index] = await post(`${service.url}/v1/rewards`, body);
  };
  const [seconds] = await timed(() => Promise.all(Array.from({ length: inFlight }, sender)));
  checkRewards(
    groups,
    "explicit",
    replies.flatMap((reply) => reply.groups.flatMap(({ rewards }) => rewards)),
  );
  if (replies.some(({ usage }) => usage.reused_calls > 0)) throw new Error("A verdict came from the cache.");
  return seconds;
}

await score(freshGroups(1024), 1, 32);
for (const [label, perRequest, inFlight] of [
  ["a group a request, 32 at once", 1, 32],
  ["64 groups a request", 64, 1],
] as const) {
  const rates: number[] = [];
  for (let round = 0; round < 5; round++) rates.push((256 * 8) / (await score(freshGroups(256), perRequest, inFlight)));
  console.log(`${label}: ${Math.round(median(rates))} rewards a second`);
}

const [through, direct] = [[], []] as [number[], number[]];
for (const group of freshGroups(200)) {
  through.push(await score([group], 1, 1));
  const calls = group.responses.map((response) =>
    JSON.stringify({ messages: [{ content: bodyOf([{ ...group, responses: [response] }]) }] }),
  );
  direct.push(
    (await timed(() => Promise.all(calls.map((body) => post(`${judge.baseUrl}/chat/completions`, body)))))[0],
  );
}
const [ours, bare] = [through, direct].map((seconds) => 1000 * median(seconds)) as [number, number];
console.log(
  `A lone group of 8: ${ours.toFixed(1)} ms, against ${bare.toFixed(1)} ms straight to the judge: ${(ours - bare).toFixed(1)} ms added`,
);
await service.stop();
agent.destroy();
