// Compiles a set of 2,000 rubrics on the simulated self-hosted judge, and kills the service outright halfway.
import { setTimeout as sleep } from "node:timers/promises";
import { scratchFolder, startService, startSimulator, timed } from "../harness/local.ts";
import { makeStep, shapes } from "../harness/simulator/workload.ts";
import { uploadSet } from "../src/cli/rows/upload.ts";
import { readRow } from "../src/core/rubric/read-row.ts";
import { rowOf } from "../src/core/sets/set.ts";

const rows = 2000;
const concurrency = 64;
const judge = (await startSimulator())("self-hosted");
const data = scratchFolder();
const start = () => startService(data, { JUDGE_BASE_URL: judge.baseUrl, JUDGE_CONCURRENCY: String(concurrency) });

async function* checklists() {
  for (const { prompt, rubric } of makeStep({ ...shapes.long, groups: rows, responses: 0 }, "job")) {
    yield rowOf(readRow({ prompt, rubric: rubric.criteria }, []));
  }
}

let service = await start();
const set = await uploadSet(service.client, ["set"], checklists());
const [seconds, job] = await timed(async () => {
  const { id } = await service.client.startJob({ set: set.id, kind: "compile" });
  while ((await service.client.getJob(id)).done < rows / 2) await sleep(200);
  await service.stop("SIGKILL");
  await sleep(1000);
  service = await start();
  while ((await service.client.getJob(id)).status === "running") await sleep(200);
  return service.client.getJob(id);
});
const { compiled } = await service.client.getSet(set.id);
const { calls } = await judge.takeBill();
await service.stop();

console.table([
  {
    status: job.status,
    rows,
    compiled,
    failed: job.failed,
    calls,
    "paid twice": calls - rows,
    seconds: Math.round(seconds),
  },
]);
if (compiled !== rows || calls > rows + concurrency) process.exitCode = 1;
