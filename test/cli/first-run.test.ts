import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { firstChoice, secondChoice } from "../../src/cli/embedded/choice.ts";
import { readSource } from "../../src/cli/embedded/source.ts";
import { localSetup } from "../support/local.ts";
import { startHub, tinyModel } from "./tiny-model.ts";

/** An empty cache, and a hub that refuses the first choice and has a tiny model as the second. */
async function firstRun() {
  const setup = await localSetup();
  const hub = await startHub({ [readSource(secondChoice).repository.name]: tinyModel() });
  const home = join(setup.folder, "home");
  const env = { HF_ENDPOINT: hub.url, HOME: home, LOCALAPPDATA: home, RUBRICATE_THREADS: "1" };
  return { ...setup, hub, home, env, noJudge: { ...env, JUDGE_BASE_URL: "", JUDGE_MODEL: "" } };
}

it("runs the demo on the second choice where the hub refuses the first, and says so", async () => {
  const { run, noJudge } = await firstRun();
  const { stdout, stderr } = await run(["demo"], noJudge);
  expect(stderr).toContain(`${firstChoice}. The hub refused it, with status 403.`);
  expect(stdout).toContain(`Judged by ${secondChoice}: `);
  expect(stdout).not.toContain("unscored");
});

it("serves the second choice under its own name", async () => {
  const { start, noJudge } = await firstRun();
  const { client } = await start(noJudge);
  const group = { prompt: "Say yes.", rubric: [{ text: "Says yes", weight: 1 }], responses: ["yes"] };
  expect(await client.rewards({ method: "explicit", groups: [group] })).toMatchObject({
    judge: { model: secondChoice },
    groups: [{ results: [{ status: "scored" }] }],
  });
});

it("leaves the hub and the cache alone when a judge is set, or the command needs none", async () => {
  const { run, start, hub, home, env, noJudge } = await firstRun();
  expect((await run(["keys", "list"], noJudge)).code).toBe(0);
  const { client } = await start(env);
  await client.rewards({ method: "explicit", groups: [{ prompt: "Go.", rubric: ["Says [[a]]."], responses: ["a"] }] });
  expect(hub.requests).toEqual([]);
  expect(existsSync(home)).toBe(false);
});

it("finds the package's examples from another folder, unless that has its own", async () => {
  const { run, start, write, folder } = await localSetup();
  await start();
  expect((await run(["score", "examples/fever.jsonl", "--json"])).rows()[0].rewards).toHaveLength(3);
  mkdirSync(join(folder, "examples"));
  write("examples/fever.jsonl", [{ prompt: "Go.", rubric: ["Says [[a]]."], responses: ["a"] }]);
  expect((await run(["score", "examples/fever.jsonl", "--method", "explicit", "--json"])).rows()[0].rewards).toEqual([
    1,
  ]);
});
