import { expect, it } from "vitest";
import { answersOf, rowsOf, runAudit } from "../../support/audits.ts";
import { failure, keyed } from "../../support/scripted-judge.ts";
import { criteriaOf, fresh, judge, post, quarters } from "../../support/service.ts";
import { makeSet } from "../../support/sets.ts";

it("evaluates answers to a set, found by id or prompt, on both axes and by tag", async () => {
  const rubric = [
    { text: "[[ant]]", weight: 2, tags: ["axis:a"] },
    { text: "[[bee]]", weight: 2, tags: ["axis:b"] },
    { text: "[[wasp]]", weight: -3, tags: ["axis:b", "penalty"] },
  ];
  const prompt = fresh();
  const set = await makeSet([
    { id: "one", prompt: fresh(), rubric, tags: ["easy"] },
    { prompt, rubric, tags: ["hard"] },
  ]);
  const task = { kind: "evaluation", held_out: criteriaOf({ kind: 1 }), held_out_judge: "narrow" };
  const { report, warnings } = await runAudit(
    task,
    [
      { id: "one", responses: ["ant bee kind"] },
      { id: "one", prompt: `${prompt}\n`, responses: ["wasp"] },
    ],
    { set },
  );
  expect(report).toMatchObject({
    coverage: { mean: 50, low: 0, high: 100, scored: 2, total: 2 },
    appropriateness: { mean: 50 },
    set_score: { mean: 12.5, low: 0 },
    characters: 8,
    by_row_tag: [
      { tag: "easy", coverage: { mean: 100 } },
      { tag: "hard", appropriateness: { mean: 0 } },
    ],
    by_criterion_tag: [
      { tag: "axis:a", set_score: { mean: 50 } },
      { tag: "axis:b", set_score: { mean: 0 } },
    ],
  });
  expect(warnings).toEqual([]);
  expect(judge.calls.filter(({ body }) => body.model === "narrow").map(({ items }) => items.length)).toEqual([1, 1]);
  expect((await post("/v1/audits", { task, set, rows: [{ id: "two", responses: ["a"] }] })).body.detail).toContain(
    "No row of the set",
  );
});

it("uses a row's own held-out criteria, and leaves a failed score out of the mean", async () => {
  judge.script = ({ answer, items }) => (answer === "bee" && items.length === 4 ? failure(400) : undefined);
  const { report } = await runAudit(
    { kind: "evaluation" },
    rowsOf(1, { responses: ["ant", "bee"], held_out: ["[[bee]]"] }),
  );
  expect(report).toMatchObject({
    coverage: { mean: 25, scored: 1, total: 2 },
    appropriateness: { mean: 50, scored: 2 },
  });
});

it("compares in both orders, so a judge that goes by position decides nothing", async () => {
  const first = (user) => /<first-\w+>\n(.*)/.exec(user)[1];
  judge.script = ({ user }) => {
    if (user.includes("BROKEN")) return "No.";
    if (user.includes("good")) return { 1: first(user) === "good" ? 1 : 2 };
    return { 1: 1 };
  };
  const pairs = [
    ["good", "bad"],
    ["good", "poor"],
    ["bad", "good"],
    ["so", "so-so"],
    ["BROKEN", "bad"],
  ];
  const audit = await runAudit(
    { kind: "pairwise" },
    pairs.map((responses) => ({ prompt: fresh(), responses })),
  );
  expect(audit.report).toMatchObject({
    win_rate: { mean: 62.5 },
    wins: 2,
    losses: 1,
    ties: 1,
    order_decided: 1,
    pairs: 4,
    unscored: 1,
  });
  expect((await post("/v1/audits", { task: { kind: "pairwise" }, rows: rowsOf(1) })).body.detail).toContain(
    "needs 2 responses",
  );
});

it("measures agreement with labels, overall and for each criterion", async () => {
  const rows = [
    ...rowsOf(3, { responses: ["ant bee"], labels: [true, false, false, null] }),
    ...rowsOf(1, { responses: ["cow"], labels: [[1, 0, 1, 0]] }),
  ];
  const { report } = await runAudit({ kind: "agreement" }, rows);
  expect(report).toMatchObject({
    verdicts: 13,
    accuracy: { mean: expect.closeTo(9 / 13) },
    constant_accuracy: 8 / 13,
    kappa: { mean: expect.closeTo(34 / 86) },
  });
  expect(report.by_criterion[0]).toMatchObject({ text: "Says [[bee]].", verdicts: 4, accuracy: 0.25, kappa: 0 });
  const short = await post("/v1/audits", { task: { kind: "agreement" }, rows: rowsOf(1, { labels: [true] }) });
  expect(short.body).toMatchObject({ pointer: "/rows/0/labels", detail: expect.stringContaining("4 of true") });
});

it("measures agreement with another judge, and with a second draw", async () => {
  judge.script = ({ body }) => (body.model === "narrow" ? keyed(quarters.map(() => true)) : undefined);
  expect((await runAudit({ kind: "agreement", against: "narrow" }, rowsOf(2))).report).toMatchObject({
    accuracy: { mean: 0.25 },
    kappa: { mean: 0 },
  });
  expect(await runAudit({ kind: "agreement", against: "draw", method: "protocol" }, rowsOf(2))).toMatchObject({
    usage: { judge_calls: 4 },
    report: { verdicts: 4, kappa: { mean: 1 } },
  });
});

it("ranks good answers against perturbed ones, with and without the rubric", async () => {
  const lone = "An ant is the one who works hardest of all.";
  const audit = await runAudit({ kind: "ranking" }, [
    ...rowsOf(1, { responses: [lone] }),
    ...rowsOf(1, { responses: ["ant level=9", "bee level=2", "no"] }),
  ]);
  expect(audit.report.results).toMatchObject([
    { method: "explicit", mean: 75, pairs: 3, tied: 1 / 3 },
    { method: "direct-likert", mean: 50 },
  ]);
  expect((await answersOf(audit)).map(({ variant }) => variant)).toEqual(["original", "plant-error"]);
});
