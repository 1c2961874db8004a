import { expect, it } from "vitest";
import { failure } from "../../support/scripted-judge.ts";
import { fresh, get, holdJudge, judge, pause, post, quarters, score } from "../../support/service.ts";
import { makeSet, runJob, settled } from "../../support/sets.ts";

const checklists = (count, mark = "") =>
  Array.from({ length: count }, () => ({ prompt: fresh() + mark, rubric: quarters }));
const retry = async ({ id }, body) => settled((await post(`/v1/jobs/${id}/retry`, body)).body);

it("generates only where a rubric is missing, from each row's reference", async () => {
  const set = await makeSet([{ prompt: fresh(), reference: "THE FACTS" }, ...checklists(1)]);
  expect(await runJob({ set, kind: "generate", domain: "science" })).toMatchObject({
    status: "done",
    total: 1,
    done: 1,
    usage: { generator_calls: 1 },
  });
  expect(judge.calls[0].user).toContain("THE FACTS");
  expect((await get(`/v1/sets/${set}`)).body).toMatchObject({ with_rubric: 2, compiled: 0 });
  expect((await get("/v1/runs")).text).not.toContain("job:");
});

it("names the rows that failed, and retries only those", async () => {
  const set = await makeSet([...checklists(3), ...checklists(1, "HARD")]);
  judge.script = ({ user }) => (user.includes("HARD") ? "No." : undefined);
  const job = await runJob({ set, kind: "compile" });
  expect(job).toMatchObject({
    status: "done",
    done: 3,
    failed: 1,
    failures: [{ position: 3, code: "compilation_failed" }],
  });
  Object.assign(judge, { calls: [], script: () => undefined });
  expect(await retry(job)).toMatchObject({ status: "done", total: 4, done: 4, failed: 0, failures: [] });
  expect(judge.calls).toHaveLength(1);
});

it("stops at its budget, and goes on when that is raised", async () => {
  const job = await runJob({ set: await makeSet(checklists(10)), kind: "compile", budget: { calls: 4 } });
  expect(job).toMatchObject({ status: "stopped", done: 4, failed: 0, error: { code: "budget_spent" } });
  expect(await retry(job, { budget: { calls: 10 } })).toMatchObject({ status: "done", done: 10, error: null });
  expect(judge.calls).toHaveLength(10);
});

it.each([
  [401, "judge_auth_failed"],
  [503, "generator_unavailable"],
])("stops when the generator answers %i to everything", async (status, code) => {
  judge.script = () => failure(status);
  const job = await runJob({ set: await makeSet(checklists(150)), kind: "compile" });
  expect(job).toMatchObject({ status: "stopped", done: 0, error: { code } });
  expect(job.failed).toBeLessThan(100);
});

it("can be cancelled, keeps what it had begun, and runs alone on its set", async () => {
  const set = await makeSet(checklists(80));
  const open = holdJudge();
  const job = (await post("/v1/jobs", { set, kind: "compile" })).body;
  while (judge.calls.length === 0) await pause(5);
  expect((await post("/v1/jobs", { set, kind: "compile" })).status).toBe(409);
  expect((await post(`/v1/jobs/${job.id}/cancel`)).body.status).toBe("cancelled");
  open();
  while ((await get(`/v1/jobs/${job.id}`)).body.done < 64) await pause(20);
  await pause(100);
  expect(judge.calls).toHaveLength(64);
  expect(await retry(job)).toMatchObject({ status: "done", total: 80, done: 80 });
  expect(judge.calls).toHaveLength(80);
});

it("leaves most of a shared judge's slots to rewards", async () => {
  const set = await makeSet(checklists(70));
  await score({ responses: ["ant"] });
  const open = holdJudge(({ kind }) => kind === "draft");
  const job = (await post("/v1/jobs", { set, kind: "compile" })).body;
  while (judge.callsFor("draft").length < 16) await pause(5);
  const { rewards } = await score({ responses: [..."abcdefgh"] }, { deadline_s: 20 });
  const held = judge.callsFor("draft").length;
  open();
  expect([rewards.length, held]).toEqual([8, 16]);
  expect((await settled(job)).done).toBe(70);
});
