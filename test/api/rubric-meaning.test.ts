import { env } from "cloudflare:workers";
import { describe, expect, it } from "vitest";
import { readRow } from "../../src/core/rubric/read-row.ts";
import { readRubric } from "../../src/core/rubric/read-rubric.ts";
import { makeRubric } from "../../src/core/rubric/rubric.ts";
import { RubricView } from "../../src/pages/parts/rubric.tsx";
import { openDatabase } from "../../src/store/database.ts";
import { storeRubrics } from "../../src/store/rubrics.ts";
import { fresh, get, post, quarters, score } from "../support/service.ts";

const read = (given) => readRubric(given, []);
const one = { text: "Suggests nuts", weight: 1 };

describe("a field that nothing reads", () => {
  it.each([
    { pass_criteria: "NO" },
    { passCriteria: "no" },
    { verdict: false },
    { required: true },
    { type: "negative" },
    { options: [{ label: "Some", value: 0.5 }] },
    { description: "Only peanuts count" },
    { points: -1 },
    { depends_on_id: 3 },
    { umgekehrt: "ja" },
  ])("is refused on a criterion: %j", (field) => {
    expect(() => read([{ ...one, ...field }])).toThrow(new RegExp(`"${Object.keys(field)[0]}".* is not supported`));
  });

  it.each([
    { pass_criteria: "YES", required: false, options: [] },
    { id: 3, rubric_item_id: "a", author_type: "human", notes: "Checked", type: ["Other"], points: 1 },
    { metadata: { required: true } },
  ])("is passed over when it is harmless: %j", (fields) => {
    expect(read([{ ...one, ...fields }]).criteria).toEqual([one]);
  });

  it.each([
    ["mode", { criteria: [one], mode: "all" }],
    ["pass_threshold", { prompt: "Q", rubric: [one], pass_threshold: 0.8 }],
    ["weight", { sections: [{ title: "A", weight: 3, criteria: [one] }] }],
    ["required", { criteria: [one], dimensions: [{ criterion: "A", atomic_indices: [1], required: true }] }],
    ["weighs what its criteria do", { criteria: [one], dimensions: [{ atomic_indices: [1], weight: 7 }] }],
  ])("is refused on a rubric, a section or a dimension: %s", (name, rubric) => {
    expect(() => read(rubric)).toThrow(name);
  });

  it("is refused on a row only if it names a way of scoring", () => {
    expect(() => readRow({ prompt: "Q", rubric: [one], aggregation: "min" }, [])).toThrow('"aggregation"');
    expect(readRow({ prompt: "Q", rubric: [one], score: 3, options: ["A"] }, []).unused).toEqual(["score", "options"]);
  });
});

describe("extreme weights", () => {
  const pair = (good, bad, tags) => [
    { text: "Good", weight: good, tags },
    { text: "Bad", weight: bad },
  ];
  const verdicts = [
    [true, true],
    [true, false],
  ];
  const aggregate = async (rubric, options) =>
    (await post("/v1/aggregate", { method: "explicit", ...options, groups: [{ rubric, verdicts }] })).body;
  const many = [...Array(40).keys()].map(String);
  const each = (factor) => Object.fromEntries(many.map((tag) => [tag, factor]));

  it("give numbers up to the limit, and are refused past it", async () => {
    const { summary, groups } = await aggregate(pair(1e-18, -1e9), { advantage: "mean" });
    expect(groups[0].results[0].unclipped / 1e27).toBeCloseTo(-1);
    expect([summary.set_score, groups[0].advantages]).toEqual([0, [-0.5, 0.5]]);
    expect((await aggregate(pair(1e-300, -1e9))).pointer).toBe("/groups/0/rubric/0/weight");
  });

  it.each([
    ["Infinity", { tag_weights: each(1e9) }],
    ["0", { tag_weights: each(1e-9) }],
    ["5e-324", { category_weights: { optional: 5e-324 } }],
  ])("are refused when options bring them to %s", async (product, options) => {
    expect((await aggregate(pair(1, 1, many), options)).detail).toContain(`criterion 0 comes to ${product}.`);
  });

  it("are 0 when any factor is", async () => {
    const { groups } = await aggregate(pair(1, 1, many), { tag_weights: { ...each(1e9), 39: 0 } });
    expect(groups[0].rewards).toEqual([1, 0]);
  });

  it("still open when stored, and are refused when scored", async () => {
    const rubric = makeRubric([{ role: "user", content: fresh() }], {
      criteria: pair(1e-300, -1e9),
      weighting: "numeric",
    });
    await storeRubrics(openDatabase(env), [{ rubric }]);
    expect((await get(`/v1/rubrics/${rubric.id}`)).body.criteria[0].weight).toBe(1e-300);
    expect(String(RubricView({ rubric }))).toContain("Good");
    expect((await aggregate(rubric.id)).detail).toContain("1e-300 is too small");
  });
});

describe("a wrapped id", () => {
  const stored = async () => (await post("/v1/rubrics", { prompt: fresh(), rubric: quarters })).body.id;

  it.each([
    ["an object", (rubric) => ({ prompt: "Wrapped?", rubric })],
    ["JSON", (rubric) => JSON.stringify({ prompt: "Wrapped?", rubric })],
  ])("is taken as %s, with its prompt", async (_, wrap) => {
    const id = await stored();
    const rubric = wrap(id);
    expect((await score({ prompt: null, rubric, responses: ["ant"] })).rewards).toEqual([0.25]);
    const groups = [{ rubric, verdicts: [[true, true, false, false]] }];
    expect((await post("/v1/aggregate", { method: "explicit", groups })).body.groups).toMatchObject([
      { rubric_id: id, rewards: [0.5] },
    ]);
    const student = async (prompt) => (await post("/v1/teacher-context", { prompt, rubric })).body.student[0].content;
    expect([await student(), await student("Outer?")]).toEqual(["Wrapped?", "Outer?"]);
  });

  it("is refused with fields that it would drop, or when unknown", async () => {
    const rubric = { rubric: await stored(), weighting: "categorical" };
    expect((await score({ rubric, responses: ["ant"] })).body.pointer).toBe("/groups/0/rubric/weighting");
    expect((await score({ rubric: { rubric: "rb_0" }, responses: ["ant"] })).body.code).toBe("not_found");
  });
});
