// How time and memory grow, with a judge that answers at once: a step ten times as large, and 300 steps in a row.
import { execFileSync } from "node:child_process";
import { bodiesOf, sendAll } from "./contenders.ts";
import { median, scratchFolder, startService, startSimulator, timed } from "./local.ts";
import { checkRewards, makeStep, shapes } from "./workload.ts";

const judge = (await startSimulator())("instant");
const service = await startService(scratchFolder(), { JUDGE_BASE_URL: judge.baseUrl });

async function step(times: number): Promise<number> {
  const groups = makeStep({ ...shapes.long, groups: times * shapes.long.groups }, crypto.randomUUID());
  const bodies = bodiesOf(groups, "group", { method: "explicit" });
  const [seconds, rewards] = await timed(() => sendAll(service, bodies));
  checkRewards(groups, "explicit", rewards);
  return seconds;
}

function workerdMegabytes(): number {
  const processes = execFileSync("ps", ["-A", "-o", "ppid=,rss=,comm="], { encoding: "utf8" });
  return Math.round(Number(new RegExp(`^ *${service.process.pid} +(\\d+) .*workerd`, "m").exec(processes)?.[1]) / 1024);
}

const seconds: number[] = [];
for (let count = 1; count <= 300; count++) {
  seconds.push(await step(1));
  if (count % 50 === 0)
    console.log(
      `After ${count} steps: workerd holds ${workerdMegabytes()} MB, and a step takes ${median(seconds.slice(-50)).toFixed(2)} s`,
    );
}
const large = median([await step(10), await step(10), await step(10)]);
console.log(`Ten times the step takes ${(large / median(seconds.slice(-50))).toFixed(1)} times as long`);
await service.stop();
