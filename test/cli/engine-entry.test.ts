import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, it } from "vitest";
import { createScorer } from "../../src/engine/index.ts";
import { animals, localSetup } from "../support/local.ts";
import { loopbackJudge } from "../support/loopback-judge.ts";
import { failure } from "../support/scripted-judge.ts";

it("scores from the built package without Miniflare, and lets the process end", async () => {
  const { judge, base_url } = await loopbackJudge();
  const { stdout } = await promisify(execFile)(process.execPath, ["checks/engine.js", base_url], { timeout: 30_000 });
  expect([stdout, judge.callsFor("verdicts").length]).toEqual(["Scored in process: 1,0\n", 2]);
});

it("gives the body that the service does", async () => {
  const { judge, start } = await localSetup();
  const { client, judgeUrl } = await start();
  const scorer = createScorer({ judge: { base_url: judgeUrl, model: "scripted", retry_delay_ms: 1 } });
  judge.script = ({ answer }) => (answer === "breaks" ? failure(400) : undefined);
  const groups = [{ prompt: "Name animals.", rubric: animals, responses: ["ant bee", "cow", "", "breaks"] }];
  for (const options of [{ method: "explicit" }, { also: ["single"], reasons: true, on_failure: "fill", run: "r" }]) {
    expect(await scorer.rewards({ ...options, groups })).toStrictEqual(await client.rewards({ ...options, groups }));
  }
});
