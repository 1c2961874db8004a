// Times each feature over HTTP, by the command and by the Python client, with a judge that answers at once.
import { execFile, execFileSync } from "node:child_process";
import { parseArgs, promisify } from "node:util";
import { cli, inCheckout, median, scratchFolder, startService, startSimulator, timed } from "../harness/local.ts";
import type { Shape } from "../harness/simulator/workload.ts";
import { type Case, cases, explicit, type PlanInputs, rowsOf } from "./features/cases.ts";
import { sizes, variedGroups } from "./features/inputs.ts";
import { eachAtOnce, send } from "./http.ts";

const { values: options } = parseArgs({
  options: { only: { type: "string", default: "" }, rounds: { type: "string", default: "3" } },
});

const python = inCheckout("clients/python/.venv/bin/python");
// Installs the client's dependencies, if they are not there yet.
execFileSync(inCheckout("clients/python/run-checks"), ["test", "--version"], { stdio: "ignore" });

const judge = (await startSimulator())("instant");
const service = await startService(scratchFolder(), { JUDGE_BASE_URL: judge.baseUrl });
const { url, key, client } = service;
const env = {
  RUBRICATE_URL: url,
  RUBRICATE_KEY: key,
  RUBRICATE_DATA: scratchFolder(),
  PYTHONPATH: inCheckout("clients/python/src"),
};
const run = (file: string, args: string[]) =>
  promisify(execFile)(file, args, { env, maxBuffer: Number.POSITIVE_INFINITY });

/** Each gives the seconds that a case took, or undefined if it cannot be done that way. */
const ways: Record<string, (use: Case) => Promise<number | undefined>> = {
  async HTTP({ calls }) {
    if (!calls) return undefined;
    const encoded = calls.map(([method, path, body]) => ({ method, path, body: JSON.stringify(body) }));
    // As many at once as the Python client sends.
    const work = () => eachAtOnce(encoded, 256, ({ method, path, body }) => send(method, url + path, key, body));
    return (await timed(work))[0];
  },
  async command({ command }) {
    return command && (await timed(() => run(process.execPath, [cli, ...command])))[0];
  },
  async Python({ calls, python: job }) {
    if (job === null || !calls) return undefined;
    const running = run(python, [inCheckout("bench/features/driver.py")]);
    running.child.stdin?.end(JSON.stringify(job ?? ["request", calls]));
    return Number((await running).stdout);
  },
};

async function planInputsOf(shape: Shape): Promise<PlanInputs> {
  const groups = variedGroups(shape);
  const { groups: scores } = await client.rewards({ ...explicit, groups });
  const { id: set } = await client.createSet({ name: crypto.randomUUID() });
  await client.putRows(set, { start: 0, rows: rowsOf(groups) });
  await client.finishSet(set, { items: groups.length });
  const { path: sharePath } = await client.createShare({ set });
  const stored = { groups, scores, rubricId: scores[0]?.rubric_id ?? "", set, sharePath };
  return { client, fresh: () => variedGroups(shape), stored };
}

const materials = { small: await planInputsOf(sizes.small), large: await planInputsOf(sizes.large) };
const table: Record<string, Record<string, number>> = {};
for (const [name, prepare] of Object.entries(cases).filter(([each]) => new RegExp(options.only).test(each))) {
  const row: Record<string, number> = {};
  for (const [size, material] of Object.entries(materials)) {
    for (const [way, time] of Object.entries(ways)) {
      const rounds: number[] = [];
      while (rounds.length < Number(options.rounds)) {
        const seconds = await time(await prepare(material));
        if (seconds === undefined) break;
        rounds.push(seconds);
      }
      if (rounds.length > 0) row[`${size}, ${way}`] = Math.round(1000 * median(rounds));
    }
  }
  table[name] = row;
  console.error(name, JSON.stringify(row));
}
console.log("Milliseconds, at the median:");
console.table(table);
await service.stop();
