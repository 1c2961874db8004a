import { expect, it } from "vitest";
import { animals, localSetup, until } from "../support/local.ts";

const checklists = (count) =>
  Array.from({ length: count }, (_, index) => ({ prompt: `Question ${index}`, rubric: animals }));

it("lints and estimates in a dry run, with no service", async () => {
  const { run, write } = await localSetup();
  const doubtful = {
    prompt: "Q",
    rubric: [
      { text: "Avoids aspirin", weight: -1 },
      { text: "avoids aspirin", weight: -1 },
    ],
    note: "x",
  };
  const file = write("set.jsonl", [
    ...checklists(1),
    ...checklists(1),
    doubtful,
    { prompt: "Q", rubric: [] },
    "A question",
  ]);
  const { code, rows } = await run(
    ["import", file, "--dry-run", "--json", "--steps", "10", "--price-input", "1", "--price-output", "2"],
    { RUBRICATE_URL: "unused" },
  );
  const [{ estimate, ...report }] = rows();
  expect(report).toMatchObject({
    rubrics: 3,
    criteria: 10,
    rejected: 1,
    questions: 1,
    repeated: 1,
    ignored_columns: ["note"],
    rejections: [{ place: "line 4" }],
  });
  expect(report.warnings).toMatchObject({
    duplicate_criterion: { count: 1 },
    doubtful_polarity: { count: 2 },
    no_positive_weight: { count: 1 },
  });
  expect(estimate.explicit).toMatchObject({
    calls: 5120,
    output_tokens: 5120 * 16,
    cost: (estimate.explicit.input_tokens + 2 * 5120 * 16) / 1e6,
  });
  expect(estimate.explicit.input_tokens).toBeGreaterThan(5120 * 1000);
  expect(code).toBe(1);
});

it("copies a shared set into a second deployment with the same ids, until it is revoked", async () => {
  const [owner, colleague] = await Promise.all([localSetup(), localSetup()]);
  await owner.start();
  await owner.run(["import", owner.write("动物.jsonl", checklists(3))]);
  expect((await owner.run(["jobs", "compile", "动物"])).stdout).toContain("3 of 3 rows done");
  const [{ id, url }] = (await owner.run(["shares", "create", "动物", "--json"])).rows();

  expect((await colleague.run(["import", url])).stdout).toContain('Imported as "动物"');
  const [theirs, ours] = await Promise.all([owner, colleague].map(({ run }) => run(["export", "动物"])));
  expect(ours.rows()).toEqual(theirs.rows());
  expect(ours.rows()[2]).toMatchObject({
    rubric_id: expect.stringMatching(/^rb_/),
    compilation_id: expect.stringMatching(/^cp_/),
  });

  await owner.run(["shares", "revoke", id]);
  expect(await colleague.run(["import", url])).toMatchObject({ code: 1, stderr: expect.stringContaining("404") });
});

it("says which rows of a corrected export lose their dimensions, and compiles only those again", async () => {
  const { run, write, start } = await localSetup();
  await start();
  await run(["import", write("first.jsonl", checklists(2))]);
  await run(["jobs", "compile", "first"]);
  const rows = (await run(["export", "first"])).rows();
  rows[1].rubric.criteria[0].text = "Gives 5 mg";
  const { code, stdout } = await run(["import", write("second.jsonl", rows)]);
  expect([code, stdout]).toEqual([0, expect.stringMatching(/stale dimensions \(1\):\s+line 2: /)]);
  expect((await run(["export", "second"])).rows().map((row) => row.compilation_id)).toEqual([
    rows[0].compilation_id,
    undefined,
  ]);
  expect((await run(["jobs", "compile", "second"])).stdout).toContain("1 of 1 rows done");
});

it("leaves no half of a set behind when a file breaks off", async () => {
  const { run, write, start } = await localSetup();
  const { client } = await start();
  const { code } = await run(["import", write("cut.json", JSON.stringify(checklists(1200)).slice(0, -9))]);
  expect([code, (await client.listSets()).sets]).toEqual([1, []]);
});

it("finishes a job after kill -9, and pays again only for calls that were in flight", async () => {
  const { judge, run, write, start } = await localSetup();
  const settings = { JUDGE_CONCURRENCY: "4" };
  const first = await start(settings);
  await run(["import", write("set.jsonl", checklists(40))]);
  judge.script = (_, count) => (count > 20 ? new Promise(() => {}) : undefined);
  const { id } = await first.client.startJob({ set: "set", kind: "compile" });
  await until(() => judge.calls.length === 24);
  await first.stop("SIGKILL");

  judge.script = () => undefined;
  const { client } = await start(settings);
  await until(() => judge.calls.length >= 44);
  await until(async () => (await client.getJob(id)).status === "done");
  expect(await client.getJob(id)).toMatchObject({ done: 40, failed: 0 });
  expect([(await client.getSet("set")).compiled, judge.calls.length]).toEqual([40, 44]);
});
