// What watching a run adds to a step: no run, a named run, and a named run with probing, taking turns on simulated judges.
import { parseArgs } from "node:util";
import { median, scratchFolder, startService, startSimulator, timed } from "../harness/local.ts";
import { checkRewards, makeStep, shapes } from "../harness/simulator/workload.ts";
import { bodiesOf, sendAll } from "./contenders.ts";

const { values } = parseArgs({ options: { steps: { type: "string", default: "10" } } });
const newJudge = await startSimulator();
const service = await startService(scratchFolder(), {
  JUDGE_BASE_URL: newJudge("self-hosted").baseUrl,
  JUDGES: JSON.stringify({ second: { base_url: newJudge("self-hosted").baseUrl, model: "second" } }),
});
const criteria = makeStep({ ...shapes.long, groups: 1, criteria: 4 }, "held out")[0]?.rubric.criteria;
await service.client.setMonitor("probed", { probe: { judge: "second", criteria } });

const runs = [undefined, "named", "probed"];
const seconds: number[][] = runs.map(() => []);
for (let step = 0; step <= Number(values.steps); step++) {
  for (const [index, run] of runs.entries()) {
    const groups = makeStep(shapes.long, crypto.randomUUID());
    const options = { method: "explicit", run, step } as const;
    const bodies = bodiesOf(groups, "group", options);
    const [time, rewards] = await timed(() => sendAll(service, bodies));
    checkRewards(groups, "explicit", rewards);
    if (step > 0) seconds[index]?.push(time);
  }
}

const [bare = 0, ...watched] = seconds.map(median);
console.log(`No run: ${bare.toFixed(2)} s a step`);
for (const [index, time] of watched.entries())
  console.log(`Run "${runs[index + 1]}": ${time.toFixed(2)} s, ${(100 * (time / bare - 1)).toFixed(1)}% more`);
const { steps } = await service.client.getSteps("probed");
console.log(
  `Probes of each step: ${steps.map(({ probed, probes_failed }) => `${probed}/${probed + probes_failed}`).join(" ")}`,
);
await service.stop();
