// Times `rubricate import` and `export` on made-up rubrics of 30 criteria: bench:import [FORMATS] [SIZES]
import { spawnSync } from "node:child_process";
import { createWriteStream, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { cli, scratchFolder, startService } from "../harness/local.ts";
import { hashOf } from "../src/core/hash.ts";

const formats = (process.argv[2] ?? "jsonl").split(",");
const sizes = (process.argv[3] ?? "20000,200000").split(",").map(Number);
const folder = scratchFolder();

function* lines(count: number): Generator<string> {
  for (let row = 0; row < count; row++) {
    const salt = hashOf(row);
    const rubrics = Array.from({ length: 30 }, (_, index) => ({
      criterion: `The response explains point ${index} of case ${salt} clearly, and says why it matters to this reader.`,
      points: index % 7 === 6 ? -3 : 1 + (index % 10),
    }));
    yield `${JSON.stringify({ prompt: [{ role: "user", content: `Case ${salt}: ${"what should be done here? ".repeat(12)}` }], rubrics })}\n`;
  }
}

const reportPeak = "data:text/javascript,process.on('exit',()=>console.error('peak',process.resourceUsage().maxRSS))";

function measure(data: string, args: string[]): { seconds: number; "peak MB": number; output: string } {
  const started = performance.now();
  const run = spawnSync(process.execPath, ["--import", reportPeak, cli, ...args, "--data", data], {
    env: { PATH: process.env.PATH, RUBRICATE_KEY: "bench" },
    encoding: "utf8",
  });
  if (run.status !== 0) throw new Error(run.stderr);
  const seconds = Number(((performance.now() - started) / 1000).toFixed(1));
  return { seconds, "peak MB": Math.round(Number(/peak (\d+)/.exec(run.stderr)?.[1]) / 1024), output: run.stdout };
}

/** Each import goes into an empty deployment, so that every rubric is really written. */
async function inNewDeployment(work: (data: string) => void): Promise<void> {
  const data = join(folder, "data");
  const service = await startService(data, { JUDGE_BASE_URL: "http://127.0.0.1:9/v1" });
  work(data);
  await service.stop();
  rmSync(data, { recursive: true });
}

const results: object[] = [];
for (const size of sizes) {
  const source = join(folder, "source.jsonl");
  await pipeline(lines(size), createWriteStream(source));
  const fingerprints = new Set<string>();
  const timed = (data: string, command: "import" | "export", file: string) => {
    const { output, ...figures } = measure(
      data,
      command === "import" ? [command, file, "--name", "set", "--json"] : [command, "set", file],
    );
    if (command === "import") {
      const { rubrics, criteria, fingerprint } = JSON.parse(output);
      if (rubrics !== size || criteria !== 30 * size || fingerprints.add(fingerprint).size > 1)
        throw new Error(`${file} was misread.`);
    }
    results.push({
      rubrics: size,
      command,
      format: file.split(".").at(-1),
      "file MB": Math.round(statSync(file).size / 1e6),
      ...figures,
    });
  };
  await inNewDeployment((data) => {
    timed(data, "import", source);
    for (const format of formats) timed(data, "export", join(folder, `out.${format}`));
  });
  for (const format of formats.filter((each) => each !== "jsonl")) {
    await inNewDeployment((data) => timed(data, "import", join(folder, `out.${format}`)));
  }
}
console.table(results);
