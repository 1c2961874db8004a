// Times whole reward steps on the simulated judges, beside the rivals. docs/performance.md has the method.
import { loadavg } from "node:os";
import { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { type Judge, median, scratchFolder, startService, startSimulator, timed } from "../harness/local.ts";
import { boundOf } from "../harness/simulator/bound.ts";
import { type Bill, profiles } from "../harness/simulator/judge.ts";
import { checkRewards, type Group, type Method, makeStep, shapes } from "../harness/simulator/workload.ts";
import { type Arrival, arrivals, bodiesOf, rewardsFrom, sendAll } from "./contenders.ts";
import { isPeer, peerNames, runPeer } from "./peers/peers.ts";
import { runTerse } from "./terse.ts";
import { commandServing } from "./variant.ts";

/** Ours by how the step arrives; then, a group a request: with reasons, on a distant network, and compiling first. */
const ours = [...arrivals, "reasons", "distant", "compiling"] as const;
const list = (values: readonly string[]) => ({ type: "string", default: values.join() }) as const;
const { values: options } = parseArgs({
  options: {
    judges: list(["self-hosted", "hosted"]),
    shapes: list(Object.keys(shapes)),
    methods: list(["explicit", "protocol", "guarded"]),
    contenders: list([...ours, "bound", "terse", ...peerNames]),
    steps: { type: "string", default: "10" },
    // For the contenders that ask for reasons, whose steps take minutes.
    "slow-steps": { type: "string", default: "1" },
    lanes: { type: "string", default: "3" },
  },
});

interface Cell {
  judge: "self-hosted" | "hosted";
  shape: keyof typeof shapes;
  method: Method;
  contender: string;
}

const settingOf = ({ judge, shape, method }: Cell) => `${judge} judge, ${shape} step, ${method}`;

interface Contender {
  play(groups: Group[]): Promise<[seconds: number, rewards: (number | null)[]]>;
  stop?(): Promise<unknown>;
}

const newJudge = await startSimulator();
const givesReasons = (name: string) => isPeer(name) || name === "reasons";

async function enter({ judge: profile, method, contender }: Cell, { baseUrl }: Judge): Promise<Contender> {
  const told = { baseUrl, model: "simulated", concurrency: profiles[profile].slots };
  if (contender === "terse")
    return { play: (groups) => timed(async () => rewardsFrom(groups, method, await runTerse(told, groups, method))) };
  if (isPeer(contender)) {
    return {
      async play(groups) {
        const [seconds, verdicts] = await runPeer(contender, told, groups, method);
        return [seconds, rewardsFrom(groups, method, verdicts)];
      },
    };
  }
  const service = await startService(
    scratchFolder(),
    { JUDGE_BASE_URL: baseUrl },
    contender === "distant" ? await commandServing("distant-worker.ts") : undefined,
  );
  const arrival: Arrival = arrivals.find((each) => each === contender) ?? "group";
  return {
    stop: service.stop,
    play(groups) {
      const sent =
        contender === "compiling"
          ? groups.map((group) => ({ ...group, rubric: { criteria: group.rubric.criteria } }))
          : groups;
      const bodies = bodiesOf(sent, arrival, { method, reasons: contender === "reasons" });
      return timed(() => sendAll(service, bodies));
    },
  };
}

/** The simulated generator groups criteria as the workload does, and marks each stage as its first criterion. */
function asCompiled({ rubric: { criteria, dimensions }, ...group }: Group): Group {
  return {
    ...group,
    rubric: {
      criteria,
      dimensions: dimensions?.map((each, index) => ({ ...each, description: criteria[index]?.text ?? "" })),
    },
  };
}

type Result = Cell & { seconds: number; cost: number };

async function measure(cell: Cell): Promise<Result> {
  if (cell.contender === "bound")
    return { ...cell, ...boundOf(profiles[cell.judge], makeStep(shapes[cell.shape], "bound"), cell.method) };
  const judge = newJudge(cell.judge);
  const contender = await enter(cell, judge);
  // Only we learn anything from a first step, so only ours has one that is not counted.
  const warmUp = contender.stop ? 1 : 0;
  const steps: (Bill & { seconds: number })[] = [];
  while (steps.length < warmUp + Number(givesReasons(cell.contender) ? options["slow-steps"] : options.steps)) {
    const groups = makeStep(shapes[cell.shape], crypto.randomUUID());
    const [seconds, rewards] = await contender.play(groups);
    checkRewards(cell.contender === "compiling" ? groups.map(asCompiled) : groups, cell.method, rewards);
    await sleep(500);
    steps.push({ seconds, ...(await judge.takeBill()) });
  }
  await contender.stop?.();
  const middle = (part: "seconds" | "cost") => median(steps.slice(warmUp).map((step) => step[part]));
  const result = { ...cell, seconds: middle("seconds"), cost: middle("cost") };
  console.error(JSON.stringify({ ...result, load: loadavg()[0], steps }));
  return result;
}

const cells = options.judges
  .split(",")
  .flatMap((judge) =>
    options.shapes
      .split(",")
      .flatMap((shape) =>
        options.methods
          .split(",")
          .flatMap((method) =>
            options.contenders.split(",").map((contender) => ({ judge, shape, method, contender }) as Cell),
          ),
      ),
  );
const wanted = cells.filter(({ contender, method }) =>
  // No rival has charges, so `guarded` is set beside our own `explicit`.
  method === "guarded" ? contender === "group" : contender !== "compiling" || method === "protocol",
);
const inLanes = (some: Cell[], concurrency: number) => Readable.from(some).map(measure, { concurrency }).toArray();
const isLight = ({ judge, contender }: Cell) =>
  contender === "reasons" || (contender === "terse" && judge === "hosted");
// Each cell has a judge of its own. Those that mostly wait all run at once, and the rest take turns at the CPU.
// Where the margin over the script is thin it takes its turn too, so that both meet the same load.
const results: Result[] = (
  await Promise.all([
    Promise.all(wanted.filter(isLight).map(measure)),
    inLanes(
      wanted.filter((cell) => !isLight(cell)),
      Number(options.lanes),
    ),
  ])
).flat();

const round = (value: number) => Number(value.toFixed(2));
for (const setting of new Set(wanted.map(settingOf))) {
  const rows = results.filter((result) => settingOf(result) === setting);
  /** Against the best of these rivals on each count. */
  const ratios = (name: string, rivals: Result[], { seconds, cost }: Result) =>
    rivals.length > 0 && {
      [`× faster than ${name}`]: round(Math.min(...rivals.map((rival) => rival.seconds)) / seconds),
      [`× cheaper than ${name}`]: round(Math.min(...rivals.map((rival) => rival.cost)) / cost),
    };
  const terse = rows.filter(({ contender }) => contender === "terse");
  const peers = rows.filter(({ contender }) => isPeer(contender));
  const figuresOf = (row: Result) => ({
    seconds: round(row.seconds),
    "cost, M": round(row.cost / 1e6),
    ...ratios("terse", terse, row),
    ...ratios("peers", peers, row),
  });
  console.log(setting);
  console.table(Object.fromEntries(rows.map((row) => [row.contender, figuresOf(row)])));
}
