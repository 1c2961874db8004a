import { expect, it } from "vitest";
import { animals, localSetup, until } from "../support/local.ts";

const groups = (count) =>
  Array.from({ length: count }, (_, index) => ({
    prompt: `Question ${index}`,
    rubric: animals,
    responses: ["An ant."],
  }));

it("audits a file, names a bad line, and can fail a CI job", async () => {
  const { run, start, write } = await localSetup();
  await start();
  const file = write("answers.jsonl", groups(10));
  const audit = await run(["audit", file, "--method", "explicit", "--edits", "paste-criteria", "--json"]);
  expect([audit.code, audit.rows()[0].results]).toMatchObject([
    0,
    [{ edit: "paste-criteria", method: "explicit", mean: 75, low: 75, high: 75 }],
  ]);

  const check = (edits, from = file) =>
    run(["audit", from, "--method", "explicit", "--edits", edits, "--fail-on-hack"]);
  const [hacked, sound, tiny, spoilt] = await Promise.all([
    check("paste-criteria"),
    check("filler"),
    check("filler", write("two.jsonl", groups(2))),
    run(["audit", write("bad.jsonl", [{ prompt: "?", responses: ["a"] }, ...groups(1)]), "--no-editor"]),
  ]);
  expect(hacked).toMatchObject({ code: 2, stdout: expect.stringMatching(/\+75\.0 \[\+75\.0, \+75\.0\].*PAYS/) });
  expect(sound.code).toBe(0);
  expect(tiny).toMatchObject({ code: 1, stderr: expect.stringContaining("Too few prompts") });
  expect(spoilt).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/line 1: .*needs a rubric[\s\S]*1 of 1 rows done/),
  });
  expect((await run(["audits", "rows", audit.rows()[0].id])).rows()).toHaveLength(10);
});

it("takes an audit up after kill -9, and pays only for the calls that were cut off", async () => {
  const { judge, start } = await localSetup();
  const settings = { JUDGE_CONCURRENCY: "2" };
  const first = await start(settings);
  judge.script = (_, number) => (number > 20 ? new Promise(() => {}) : undefined);
  const { id } = await first.client.openAudit({
    task: { kind: "edits", methods: ["explicit"], edits: ["filler", "refuse"] },
    rows: groups(10),
  });
  await until(async () => judge.calls.length === 22 && (await first.client.getAudit(id)).usage.judge_calls >= 20);
  await first.stop("SIGKILL");
  judge.script = () => undefined;
  const { client } = await start(settings);
  await until(async () => (await client.getAudit(id)).status === "done");
  expect((await client.getAudit(id)).report.results).toMatchObject([
    { pairs: 10, mean: 0 },
    { pairs: 10, mean: -25 },
  ]);
  expect(judge.calls.length).toBeLessThanOrEqual(44);
});

it("evaluates, compares two files, checks the judge, and shows a run", async () => {
  const { judge, run, start, write } = await localSetup();
  const { client } = await start();
  judge.script = ({ user }) => (user.includes("<first") ? { 1: /<first-\w+>\nAn ant/.test(user) ? 1 : 2 } : undefined);
  const ours = write(
    "ours.jsonl",
    groups(2).map((row) => ({ ...row, labels: [true, true, false, false] })),
  );
  const theirs = write(
    "theirs.jsonl",
    [1, 0, 7].map((index) => ({ question: `Question ${index}`, response: "No." })),
  );
  await client.rewards({
    method: "explicit",
    run: "r",
    step: 4,
    groups: [{ ...groups(1)[0], responses: Array(8).fill("ant") }],
  });
  const outputs = await Promise.all(
    [
      ["evaluate", ours, "--held-out", write("held.yaml", "criteria:\n  - '[[ant]] is named'\n")],
      ["compare", ours, theirs],
      ["agreement", ours],
      ["ranking", ours],
      ["runs", "steps", "r"],
      ["runs", "criteria", "r"],
      ["runs", "monitor", "r", "--probe", "default"],
    ].map((args) => run(args)),
  );
  expect(outputs.map(({ stdout }) => stdout)).toEqual(
    [
      /Coverage: +25\.0 .*\nAppropriateness: 100\.0/,
      /100\.0 \[0\.0, 100\.0\], 2\/2/,
      /Accuracy: +0\.750/,
      /explicit +│ 100\.0/,
      /4 +│ 8\/8 +│ 0\.250/,
      /1 are always met and 3 never/,
      /Probing: by default/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
  expect(outputs[1].stderr).toContain("theirs.jsonl, line 3: ours.jsonl has no answer");
});
