import { describe, expect, it } from "vitest";
import { criteriaOf, fresh, judge, quarters, score } from "../support/engine.ts";

const rubric = {
  criteria: criteriaOf({ ant: 4, bee: 2, cow: -2, dog: 2, elk: 0 }),
  dimensions: [
    { name: "One", description: "Has [[ant]].", failure_clause: "Fails on cattle.", criteria: [0, 1, 2] },
    { name: "Two", description: "Has [[dog]].", criteria: [3, 4] },
  ],
};
const responses = ["ant bee dog level=3", "ant bee cow dog level=2", "ant level=1"];

const rar = [
  { title: "A", description: "Essential Criteria: Says [[ant]].", weight: 5, tags: ["core"] },
  { title: "B", description: "Optional Criteria: Says [[bee]].", weight: 2 },
  { title: "C", description: "Pitfall Criteria: Does not say [[cow]].", weight: -2 },
];

function expectClose(actual, expected) {
  expect(actual).toEqual(expected.map((value) => expect.closeTo(value, 12)));
}

it.each([
  ["explicit", [1, 0.75, 0.5], 3],
  ["protocol", [1, 1, 0.8], 3],
  ["raw-and", [1, 0.2, 0], 3],
  ["conjunctive", [1, 0.2, 0], 3],
  ["graded", [1, 2 / 3, 1 / 3], 6],
  ["single", [1, 0, 0], 3],
  ["implicit", [2 / 9, 1 / 9, 0], 3],
  ["direct-likert", [2 / 9, 1 / 9, 0], 3],
  ["reference-likert", [2 / 9, 1 / 9, 0], 3],
])("%s follows its formula", async (method, expected, calls) => {
  expectClose((await score({ rubric, responses, reference: "REFERENCE" }, { method })).rewards, expected);
  expect(judge.calls).toHaveLength(calls);
  expect(judge.calls[0].user.includes("REFERENCE")).toBe(method === "reference-likert");
  expect(judge.calls[0].user.includes("[[")).toBe(!method.endsWith("likert"));
});

it("predefined needs no rubric, and weighs four criteria equally", async () => {
  judge.script = () => ({ 1: true, 2: true, 3: false, 4: true });
  expect(await score({ rubric: undefined, responses: ["a"] }, { method: "predefined" })).toMatchObject({
    rewards: [0.75],
    rubric_id: null,
  });
});

it("makes no judge call for conjunctive after explicit", async () => {
  const group = { prompt: fresh(), rubric, responses };
  await score(group);
  expect((await score(group, { method: "conjunctive" })).body.usage.judge_calls).toBe(0);
});

it("shares verdicts among the methods of one request", async () => {
  const { rewards, also } = await score({ rubric, responses }, { also: ["conjunctive", "protocol"] });
  expect([rewards, also.conjunctive.rewards, also.protocol.rewards]).toEqual([
    [1, 0.75, 0.5],
    [1, 0.2, 0],
    [1, 1, 0.8],
  ]);
  expect(judge.calls).toHaveLength(6);
});

it("scores a criterion with its own scale under explicit, and refuses it under and", async () => {
  const scaled = [{ name: "Depth", criteria_description: "Is deep.", "9-10": "Profound", "1-2": "Shallow" }];
  expectClose((await score({ rubric: scaled, responses: ["level=4"] })).rewards, [1 / 3]);
  expect(judge.calls[0].items[0]).toMatch(/^\[1 to 10\] Is deep.\s+1-2: Shallow\s+9-10: Profound/);
  expect((await score({ rubric: scaled, responses: ["a"] }, { method: "single" })).body.detail).toContain(
    "has a scale",
  );
});

describe("options", () => {
  it.each([
    [{}, [1.9 / 2.2, 1.3 / 2.2]],
    [{ weighting: "numeric" }, [5 / 7, 5 / 7]],
    [{ categories: ["essential"] }, [1, 1]],
    [{ categories: ["essential", "important", "optional"] }, [1 / 1.3, 1]],
    [{ category_weights: { optional: 1, pitfall: 2 } }, [0.75, 0.5]],
    [{ tag_weights: { core: 2 } }, [2.9 / 3.2, 2.3 / 3.2]],
  ])("weigh a RaR rubric by %j", async (options, expected) => {
    expectClose((await score({ rubric: rar, responses: ["ant", "ant bee cow"] }, options)).rewards, expected);
  });

  it("hide failure clauses, and category labels", async () => {
    await score({ rubric, responses: ["a"] }, { method: "protocol", failure_clauses: false });
    await score({ rubric: rar, responses: ["a"] }, { method: "implicit" });
    await score({ rubric: rar, responses: ["a"] }, { method: "implicit", category_labels: false });
    expect(judge.calls.map(({ user }) => /cattle|essential/i.test(user))).toEqual([false, true, false]);
  });

  it("average draws after the formula", async () => {
    judge.script = (_, count) => ({ 1: count === 1, 2: count !== 1 });
    const pair = { criteria: ["a", "b"], dimensions: [{ criteria: [0, 1] }] };
    const { rewards, also, results } = await score(
      { rubric: pair, responses: ["a"] },
      { draws: 2, also: ["conjunctive"] },
    );
    expect([rewards, also.conjunctive.rewards]).toEqual([[0.5], [0]]);
    expect(results[0].verdicts.map(({ draw }) => draw)).toEqual([0, 0, 1, 1]);
    expect(judge.calls.map(({ body }) => body.temperature)).toEqual([0.7, 0.7]);
  });

  it("subtract a length penalty after clipping", async () => {
    const tokens = await score(
      { responses: ["ant", "ant", "none"], lengths: [4096, 6144, 9000] },
      { length_penalty: {} },
    );
    expect(tokens.rewards).toEqual([0.25, 0, -0.5]);
    const ramp = { unit: "characters", start: 3, end: 7, max: 1 };
    expect((await score({ responses: ["ant😀"] }, { length_penalty: ramp })).rewards).toEqual([0]);
  });

  it("drop the same criteria for a whole group, and others at another step", async () => {
    const kept = async (step) =>
      (await score({ rubric: quarters, responses: ["ant", "bee", "cow", "dog"] }, { dropout: { share: 0.5 }, step }))
        .rewards;
    const steps = await Promise.all([1, 1, 2, 3, 4].map(kept));
    for (const rewards of steps) expect(rewards.toSorted()).toEqual([0, 0, 0.5, 0.5]);
    expect(steps[0]).toEqual(steps[1]);
    expect(new Set(steps.map(String)).size).toBeGreaterThan(1);
  });
});

describe("rules", () => {
  const rule = { text: "Gives 42.", weight: 2, rule: { type: "number", value: 42 } };

  it.each(["explicit", "protocol", "single"])("cost no call under %s", async (method) => {
    expect((await score({ rubric: [rule], responses: ["It is 42.", "41"] }, { method })).rewards).toEqual([1, 0]);
    expect(judge.calls).toEqual([]);
  });

  it("fail their dimension whatever the judge says", async () => {
    const mixed = {
      criteria: [rule, ...criteriaOf({ ant: 1 })],
      dimensions: [{ description: "Has [[ant]].", criteria: [0, 1] }],
    };
    expect(
      (await score({ rubric: mixed, responses: ["ant 42", "ant 7", "42"] }, { method: "protocol" })).rewards,
    ).toEqual([1, 0, 0]);
  });

  it("are reported to a judge that rates the whole checklist", async () => {
    await score({ rubric: [rule], responses: ["7"] }, { method: "implicit" });
    expect(judge.calls[0].user).toMatch(/"Gives 42\.": false$/);
  });
});
