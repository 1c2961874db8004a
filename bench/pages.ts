// Times the heaviest pages from a client on loopback, and weighs each with its stylesheet and script.
import { cpus, loadavg } from "node:os";
import { gzipSync } from "node:zlib";
import { median, scratchFolder, startService, timed } from "../harness/local.ts";
import { makeStep, shapes } from "../harness/simulator/workload.ts";
import { uploadSet } from "../src/cli/rows/upload.ts";
import { seededFraction } from "../src/core/hash.ts";
import { readRow } from "../src/core/rubric/read-row.ts";
import { rowOf } from "../src/core/sets/set.ts";
import { textOf } from "../src/core/transcript/conversation.ts";
import { cpuMs } from "./cpu.ts";

const rubrics = 20_000;
const steps = 300;
const samples = 40;
const targets = { ms: 100, kB: 150 };

// Rules decide the runs' rewards, so no judge is ever called.
const service = await startService(scratchFolder(), { JUDGE_BASE_URL: "http://127.0.0.1:9/v1" });
const { client, url, key } = service;

/** The workload's one repeated sentence would compress to nothing. Random words compress worse than English does. */
const corpus = Array.from({ length: 200_000 }, (_, index) =>
  Math.floor(seededFraction(index) * 36 ** (2 + (index % 7))).toString(36),
).join(" ");

function scrambled(text: string): string {
  const start = Math.floor(seededFraction(text) * (corpus.length - text.length));
  return text.slice(0, 22) + corpus.slice(start + 22, start + text.length);
}

async function* rows() {
  for (let start = 0; start < rubrics; start += 100) {
    for (const { prompt, rubric } of makeStep({ ...shapes.long, groups: 100, responses: 0 }, `pages ${start}`)) {
      const criteria = rubric.criteria.map((each) => ({ ...each, text: scrambled(each.text) }));
      const dimensions = rubric.dimensions?.map((each) => ({ ...each, description: scrambled(each.description) }));
      yield rowOf(readRow({ prompt: scrambled(prompt), rubric: { criteria, dimensions } }, []));
    }
  }
}
const set = await uploadSet(client, ["large"], rows());
const share = await client.createShare({ set: set.id });
const [lastRow] = (await client.getRows(set.id, { start: rubrics - 1 })).rows;

const runs = ["one", "two", "three"];
const ruled = Array.from({ length: 30 }, (_, index) => ({
  text: `Is at least ${200 * index} characters long.`,
  weight: 1 + (index % 5),
  rule: { type: "length", min: 200 * index },
}));
for (const run of runs) {
  const probed = ruled.slice(10, 14);
  await client.setMonitor(run, { probe: { judge: "default", criteria: probed }, keep_text: true });
  for (let step = 0; step < steps; step++) {
    const shape = {
      groups: 4,
      responses: 8,
      criteria: 0,
      characters: [500 + 5 * step, 4000 + 5 * step] as [number, number],
    };
    const groups = makeStep(shape, `${run} ${step}`).map((group) => ({
      ...group,
      rubric: ruled,
      responses: group.responses.map(scrambled),
    }));
    await client.rewards({ run, step, method: "explicit", groups });
  }
}

const signIn = {
  method: "POST",
  body: new URLSearchParams({ key }),
  headers: { origin: url },
  redirect: "manual",
} as const;
const cookie = (await fetch(`${url}/sign-in`, signIn)).headers.get("set-cookie")?.split(";")[0] ?? "";

async function open(path: string): Promise<string> {
  const response = await fetch(url + path, { headers: { accept: "text/html", cookie } });
  if (!response.ok) throw new Error(`${path} answered ${response.status}.`);
  return response.text();
}

const rare = textOf(lastRow?.prompt[0]).split(" ")[0];
/** Each page, and something that it must show. */
const pages: Record<string, [path: string, shows: string]> = {
  "Shared set, first page": [share.path, 'id="row-20"'],
  "Shared set, last page": [`${share.path}?page=1000`, 'id="row-20000"'],
  "Search, one match": [`${share.path}?q=${rare}`, "1 match"],
  "Search, all match": [`${share.path}?q=patient`, "20,000 matches"],
  "Search in criteria, no match": [`${share.path}?q=meningitis&in=criteria`, "0 matches"],
  "Owner's page of the set": [`/sets/${set.id}`, "20,000"],
  Run: ["/runs/one", "300 steps"],
  "Three runs overlaid": ["/runs/one?with=two&with=three", "Remove three"],
  Group: ["/runs/one/groups", "Read response 8"],
};

const results = [];
for (const [page, [path, shows]] of Object.entries(pages)) {
  const [first, html] = await timed(() => open(path));
  if (!html.includes(shows)) throw new Error(`${page} does not show ${shows}.`);
  const times = [];
  const cpuBefore = cpuMs(service);
  for (let sample = 0; sample < samples; sample++) times.push((await timed(() => open(path)))[0]);
  const cpu = Math.round((cpuMs(service) - cpuBefore) / samples);
  const assets = await Promise.all((html.match(/\/assets\/[\w.-]+/g) ?? []).map(open));
  const kB = Math.round([html, ...assets].reduce((bytes, text) => bytes + gzipSync(text).length, 0) / 1000);
  const [ms = 0, worst, cold] = [median(times), Math.max(...times), first].map((seconds) => Math.round(1000 * seconds));
  const raw = Math.round(Buffer.byteLength(html) / 1000);
  results.push({
    page,
    "server CPU ms": cpu,
    "median ms": ms,
    "worst ms": worst,
    "first ms": cold,
    "HTML kB": raw,
    "gzip kB": kB,
    met: ms < targets.ms && kB < targets.kB,
  });
}
await service.stop();
console.log(`${cpus().length} × ${cpus()[0]?.model}, load ${loadavg()[0]?.toFixed(1)}`);
console.table(results);
