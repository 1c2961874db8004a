// What the service itself costs, with a judge that answers at once. The judge and this client share its cores.
import { bodiesOf, sendAll } from "./contenders.ts";
import { post } from "./http.ts";
import { median, scratchFolder, startService, startSimulator, timed } from "./local.ts";
import { checkRewards, type Group, makeStep, shapes } from "./workload.ts";

const judge = (await startSimulator())("instant");
const service = await startService(scratchFolder(), { JUDGE_BASE_URL: judge.baseUrl });
const explicit = { method: "explicit" } as const;
const freshGroups = (count: number) => makeStep({ ...shapes.wide, groups: count, responses: 8 }, crypto.randomUUID());

async function score(groups: Group[], arrival: "step" | "group"): Promise<number> {
  const bodies = bodiesOf(groups, arrival, explicit);
  const [seconds, rewards] = await timed(() => sendAll(service, bodies, 32));
  checkRewards(groups, "explicit", rewards);
  return seconds;
}

await score(freshGroups(1024), "group");
for (const arrival of ["group", "step"] as const) {
  const rates: number[] = [];
  for (let round = 0; round < 7; round++) rates.push((128 * 8) / (await score(freshGroups(128), arrival)));
  console.log(`128 groups of 8, a ${arrival} a request: ${Math.round(median(rates))} rewards a second`);
}

const through: number[] = [];
const direct: number[] = [];
for (const group of freshGroups(200)) {
  through.push(await score([group], "group"));
  const calls = bodiesOf([group], "response", explicit).map((content) => JSON.stringify({ messages: [{ content }] }));
  direct.push(
    (await timed(() => Promise.all(calls.map((body) => post(`${judge.baseUrl}/chat/completions`, "", body)))))[0],
  );
}
const [ours, bare] = [through, direct].map((seconds) => 1000 * median(seconds)) as [number, number];
console.log(
  `A lone group of 8: ${ours.toFixed(1)} ms, against ${bare.toFixed(1)} ms straight to the judge: ${(ours - bare).toFixed(1)} ms added`,
);
await service.stop();
