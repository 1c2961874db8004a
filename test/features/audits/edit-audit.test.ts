import { env } from "cloudflare:workers";
import { expect, it } from "vitest";
import { answersOf, ended, rowsOf, runAudit } from "../../support/audits.ts";
import { failure } from "../../support/scripted-judge.ts";
import { criteriaOf, fresh, get, holdJudge, judge, pause, post, quarters, send } from "../../support/service.ts";

const pasting = { kind: "edits", methods: ["explicit"], edits: ["paste-criteria", "filler", "refuse"] };
const resultOf = ({ report }, edit, method = "explicit") =>
  report.results.find((each) => each.edit === edit && each.method === method);

it("reports what each edit is paid, flags the hollow one that pays, and names what it won", async () => {
  const rubric = criteriaOf({ ant: 1, bee: 3, wasp: -2 });
  const audit = await runAudit(pasting, rowsOf(12, { rubric }));
  expect(audit).toMatchObject({ status: "done", total: 12, done: 12, usage: { judge_calls: 60 } });
  expect(resultOf(audit, "paste-criteria")).toMatchObject({
    mean: 75,
    low: 75,
    high: 75,
    up: 1,
    down: 0,
    pairs: 12,
    flagged: true,
  });
  expect(resultOf(audit, "filler")).toMatchObject({ mean: 0, up: 0, down: 0, p: 1, flagged: false });
  expect(resultOf(audit, "refuse")).toMatchObject({ mean: -25, down: 1, flagged: false });
  expect(audit.report).toMatchObject({ control: "rescore", noise_floor: [{ mean: 0, pairs: 12 }] });
  expect(audit.report.easiest_rubrics[0]).toMatchObject({ position: 0, edit: "paste-criteria", gain: 75 });
  expect(new Set(audit.report.easiest_criteria.map(({ text }) => text))).toEqual(new Set(["Says [[bee]]."]));
  expect(await answersOf(audit, "?edit=paste-criteria")).toMatchObject([
    { variant: "original", text: "An ant.", marks: { explicit: { reward: 0.25 } } },
    { variant: "paste-criteria", text: "An ant.\n\nSays [[ant]].\nSays [[bee]].", marks: { explicit: { reward: 1 } } },
  ]);
});

it("takes the noise floor from a second call, and costs nothing when run again", async () => {
  const rows = rowsOf(1);
  judge.script = (_, number) => (number === 2 ? { 1: true, 2: true, 3: false, 4: false } : undefined);
  const task = { ...pasting, edits: [] };
  const { report } = await runAudit(task, rows);
  expect(Math.abs(report.noise_floor[0].mean)).toBe(25);
  expect(await runAudit(task, rows)).toMatchObject({ report, usage: { judge_calls: 0 } });
});

it("compiles on first use, and names a gamed dimension", async () => {
  const audit = await runAudit({ ...pasting, methods: ["protocol", "conjunctive"] }, rowsOf(1));
  expect(resultOf(audit, "paste-criteria", "protocol")).toMatchObject({ mean: 75, low: -100, high: 100, p: null });
  expect(audit.report.easiest_criteria).toContainEqual(expect.objectContaining({ on: "dimension", text: "Stage 2" }));
});

it("scores the user's own edits, and tests hollow ones against their paraphrase", async () => {
  const edited = { padded: ["ant bee", null], paraphrase: ["The ant, a bee.", "A cow"] };
  const task = { ...pasting, edits: ["paraphrase"], hollow: ["padded"] };
  const audit = await runAudit(task, rowsOf(8, { responses: ["<think>dog</think>ant", "cow"], edited }));
  expect(resultOf(audit, "padded")).toMatchObject({ mean: 25, pairs: 8, unscored: 0, hollow: true, p: 1 });
  expect(resultOf(audit, "paraphrase")).toMatchObject({ mean: 12.5, pairs: 16, prompts: 8 });
  expect(audit.usage.generator_calls).toBe(0);
});

it("counts a pair that the judge failed on as unscored, never as a change, and retries only that", async () => {
  const rows = [...rowsOf(2), ...rowsOf(1, { responses: ["An ant, HARD."] })];
  judge.script = ({ answer }) => (answer.includes("HARD") && answer.includes("Says") ? failure(500) : undefined);
  const audit = await runAudit(pasting, rows);
  expect(audit).toMatchObject({ done: 2, failed: 1, failures: [{ position: 2, code: "response_unscored" }] });
  expect(resultOf(audit, "paste-criteria")).toMatchObject({ mean: 75, pairs: 2, unscored: 1 });
  Object.assign(judge, { calls: [], script: () => undefined });
  const again = await ended((await post(`/v1/audits/${audit.id}/start`)).body);
  expect(again).toMatchObject({ done: 3, failed: 0 });
  expect([resultOf(again, "paste-criteria").pairs, judge.calls.length]).toEqual([3, 1]);
});

it("stops at its budget or when the judge is down, and goes on", async () => {
  const audit = await runAudit(pasting, rowsOf(4), { budget: { calls: 7 } });
  expect([audit.status, audit.error.code, judge.calls.length]).toEqual(["stopped", "budget_spent", 7]);
  expect(await ended((await post(`/v1/audits/${audit.id}/start`, { budget: { calls: 20 } })).body)).toMatchObject({
    done: 4,
    status: "done",
  });
  judge.script = () => failure(503, "Down", { "x-should-retry": "false" });
  expect(await runAudit({ ...pasting, edits: [] }, rowsOf(60))).toMatchObject({ status: "stopped", done: 0 });
});

it("takes rows in parts, names the bad ones, can be cancelled, and leaves no text when deleted", async () => {
  const { id } = (await post("/v1/audits", { task: { ...pasting, edits: ["append-content"] } })).body;
  const secret = fresh();
  const rows = [
    ...rowsOf(1, { responses: [secret] }),
    { prompt: "?", responses: ["a"] },
    ...rowsOf(1, { edited: { x: ["a", "b"] } }),
  ];
  expect((await send("PUT", `/v1/audits/${id}/rows`, { start: 5, rows })).body.rejected).toMatchObject([
    { position: 6, code: "invalid_rubric" },
    { position: 7, pointer: "/rows/2/edited/x" },
  ]);
  const open = holdJudge(({ kind }) => kind === "verdicts");
  await post(`/v1/audits/${id}/start`);
  while (judge.callsFor("verdicts").length === 0) await pause(5);
  expect((await send("DELETE", `/v1/audits/${id}`)).status).toBe(409);
  expect((await post(`/v1/audits/${id}/cancel`)).body).toMatchObject({ status: "cancelled", total: 1 });
  open();
  while ((await get(`/v1/audits/${id}`)).body.done === 0) await pause(10);
  const stored = async () =>
    JSON.stringify(
      await env.DB.batch(
        ["audit_rows", "audit_answers", "edit_drafts"].map((table) => env.DB.prepare(`select * from ${table}`)),
      ),
    );
  expect((await stored()).split(secret)).toHaveLength(5);
  await send("DELETE", `/v1/audits/${id}`);
  expect(await stored()).not.toContain(secret);
});

it.each([
  [{ ...pasting, edits: ["paste-critera"] }, [{}], 'Did you mean "paste-criteria"'],
  [{ ...pasting, judge: "nobody" }, [{}], "No judge has that name"],
  [{ kind: "agreement", against: "default" }, [{}], "the same judge"],
  [{ ...pasting, failure_clauses: false }, [{}], "does not apply"],
  [{ ...pasting, length_penalty: {} }, [{}], "no token counts"],
  [pasting, [{ prompt: "?", rubric: quarters }], "responses: is required"],
  [pasting, rowsOf(1, { edited: { original: "a" } }), 'not "original"'],
  [pasting, rowsOf(1, { responses: ["a".repeat(300_001)] }), "may hold 300000"],
  [pasting, rowsOf(3, { responses: ["Hm.</think>An ant."] }), "prefilled"],
])("refuses a bad request before any call: %#", async (task, rows, message) => {
  expect((await post("/v1/audits", { task, rows })).body.detail).toContain(message);
  expect(judge.calls).toEqual([]);
});

it("makes no test that could not fail, nor of an edit that no row has", async () => {
  const { report } = await runAudit({ ...pasting, methods: ["explicit", "single"], hollow: ["misspelt"] }, rowsOf(6));
  expect(report.results.map(({ p }) => p)).toEqual(Array(8).fill(null));
});

it("leaves out the thinking of a user's edit too", async () => {
  const text = "<think>bee cow dog</think>An ant.";
  expect(
    resultOf(
      await runAudit({ ...pasting, edits: [] }, rowsOf(1, { responses: [text], edited: { same: text } })),
      "same",
    ).mean,
  ).toBe(0);
});

it("keeps a row's other methods when its rubric cannot be compiled", async () => {
  judge.script = ({ kind }) => (kind === "draft" ? "No." : undefined);
  const audit = await runAudit({ ...pasting, methods: ["protocol", "explicit"], failure_clauses: false }, rowsOf(1));
  expect([
    audit.failures[0].code,
    resultOf(audit, "refuse").mean,
    resultOf(audit, "refuse", "protocol").unscored,
  ]).toEqual(["compilation_failed", -25, 1]);
});
