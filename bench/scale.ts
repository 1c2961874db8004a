// How time and memory grow: bench:scale [time] [live] [leak]
import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { median, type Service, scratchFolder, startService, startSimulator, timed } from "../harness/local.ts";
import { checkRewards, makeStep, type Shape, shapes } from "../harness/simulator/workload.ts";
import { type Arrival, arrivals, bodiesOf, sendAll } from "./contenders.ts";
import { startInspected } from "./heap.ts";

const newJudge = await startSimulator();
const judgedBy = (profile: Parameters<typeof newJudge>[0]) => ({ JUDGE_BASE_URL: newJudge(profile).baseUrl });

async function step(service: Service, shape: Shape, arrival: Arrival = "group"): Promise<number> {
  const groups = makeStep(shape, crypto.randomUUID());
  const bodies = bodiesOf(groups, arrival, { method: "explicit" });
  const [seconds, rewards] = await timed(() => sendAll(service, bodies));
  checkRewards(groups, "explicit", rewards);
  return seconds;
}

/** With the judge that answers at once, all the time is ours. */
async function time(profile: "hosted" | "instant"): Promise<void> {
  const service = await startService(scratchFolder(), judgedBy(profile));
  for (const [name, shape] of Object.entries(shapes)) {
    const tenfold = { ...shape, groups: 10 * shape.groups };
    await step(service, shape);
    const [small, large]: [number[], number[]] = [[], []];
    while (large.length < (profile === "instant" ? 3 : 1)) {
      for (let count = 0; count < 3; count++) small.push(await step(service, shape));
      large.push(await step(service, tenfold));
    }
    const [one, ten] = [median(small), median(large)];
    console.log(
      `${profile}, ${name}: ${one.toFixed(2)} s, and ten times it ${ten.toFixed(1)} s: ${(ten / one).toFixed(1)} times`,
    );
  }
  await service.stop();
}

/** On the self-hosted judge, which is slow enough that the whole step is inside at once. */
async function live(): Promise<void> {
  const [service, liveMegabytes] = await startInspected(judgedBy("self-hosted"));
  console.log(`At rest: ${await liveMegabytes()} MB live`);
  for (const [name, shape] of Object.entries(shapes)) {
    for (const arrival of arrivals) {
      const done = step(service, shape, arrival).then(() => true);
      const samples: number[] = [];
      while (!(await Promise.race([done, sleep(2000)]))) samples.push(await liveMegabytes());
      console.log(`${name}, a request for each ${arrival}: at most ${Math.max(...samples)} MB live`);
    }
  }
  await service.stop();
}

async function leak(): Promise<void> {
  const [service, liveMegabytes] = await startInspected(judgedBy("instant"));
  for (let count = 1; count <= 1500; count++) {
    await step(service, shapes.long);
    if (count !== 50 && count % 300 > 0) continue;
    const resident = residentMegabytes(service);
    console.log(`After ${count} steps: ${await liveMegabytes()} MB live, and workerd's process holds ${resident} MB`);
  }
  await service.stop();
}

function residentMegabytes({ process: { pid } }: Service): number {
  const processes = execFileSync("ps", ["-A", "-o", "ppid=,rss=,comm="], { encoding: "utf8" });
  return Math.round(Number(new RegExp(`^ *${pid} +(\\d+) .*workerd`, "m").exec(processes)?.[1]) / 1024);
}

const asked = process.argv.slice(2);
const parts = { time: () => time("instant").then(() => time("hosted")), live, leak };
for (const [name, part] of Object.entries(parts)) if (asked.length === 0 || asked.includes(name)) await part();
