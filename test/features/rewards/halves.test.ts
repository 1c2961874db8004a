import { describe, expect, it } from "vitest";
import { methodNames } from "../../../src/core/scoring/methods.ts";
import { failure } from "../../support/scripted-judge.ts";
import { criteriaOf, fresh, judge, post, score } from "../../support/service.ts";

const rubric = {
  criteria: [
    ...criteriaOf({ ant: 3, bee: 2, cow: -1 }),
    { text: "Is short.", weight: 2, rule: { type: "length", max: 16 } },
  ],
  dimensions: [
    { description: "Has [[ant]].", criteria: [0, 2] },
    { description: "Has [[bee]].", criteria: [1, 3] },
  ],
};
const responses = ["ant bee level=3", "ant cow level=2", "bee, at some length", ""];

async function aggregate(group, options = {}) {
  return (await post("/v1/aggregate", { method: "explicit", ...options, groups: [group] })).body;
}

describe("judge, then aggregate", () => {
  it.each(methodNames)("equals rewards under %s", async (method) => {
    judge.script = ({ answer }) => (answer.endsWith("BREAK") ? failure(500) : undefined);
    const group = { prompt: fresh(), rubric, reference: "ant bee", responses: [...responses, "BREAK"] };
    const whole = await score(group, { method });
    const judged = (await post("/v1/judge", { method, groups: [group] })).body.groups[0];
    expect(judged).not.toHaveProperty("rewards");
    const { groups } = await aggregate({ rubric: judged.rubric_id, verdicts: judged.results }, { method });
    expect(groups[0]).toMatchObject({ rewards: whole.rewards, advantages: whole.advantages });
    expect(whole.rewards.slice(3)).toEqual([method === "guarded" ? -1 : 0, null]);
  });
});

describe("aggregate", () => {
  it("gives RaR's worked example", async () => {
    const categories = ["Important", "Important", "Important", "Essential", "Essential", "Optional", "Pitfall"];
    const weights = [4, 3, 3, 5, 5, 2, -1];
    const rar = categories.map((category, index) => ({
      title: "T",
      description: `${category} Criteria: item ${index}`,
      weight: weights[index],
    }));
    const { groups } = await aggregate({ rubric: rar, verdicts: [[false, true, true, true, true, true, false]] });
    expect(groups[0].rewards[0]).toBeCloseTo(4.6 / 5.3, 12);
  });

  it("gives ProRubric's worked example", async () => {
    const sums = [59, 118, 36, 20];
    const criteria = sums
      .flatMap((sum) => [sum - 7, 1, 1, 1, 1, 1, -1, -1])
      .map((weight, index) => ({ text: `c${index}`, weight }));
    const dimensions = sums.map((_, at) => ({
      description: "d",
      criteria: Array.from({ length: 8 }, (_, index) => 8 * at + index),
    }));
    const { groups } = await aggregate(
      { rubric: { criteria, dimensions }, verdicts: [[1, 0, 1, 1]] },
      { method: "protocol" },
    );
    expect(groups[0].rewards).toEqual([115 / 233]);
  });

  it("clips a set's mean, not the scores that go into it", async () => {
    const { summary } = await aggregate({ rubric: criteriaOf({ good: 2, bad: -1 }), verdicts: [[1, 0], [0, 1], null] });
    expect(summary).toEqual({ scored: 2, total: 3, mean_reward: 0.5, set_score: 0.25 });
  });

  it.each([
    [[true]],
    [[true, true, true]],
    [[1, 2]],
    [[1, 0.5]],
    [[{ on: "criterion", index: 0, value: 1 }]],
    [[0, 0].map((index) => ({ on: "criterion", index, value: 1 }))],
  ])("never guesses from %j", async (verdicts) => {
    expect(await aggregate({ rubric: ["a", "b"], verdicts: [verdicts] })).toMatchObject({
      status: 422,
      pointer: "/groups/0/verdicts/0",
    });
  });

  it("says that protocol needs dimensions, and calls no generator", async () => {
    expect((await aggregate({ rubric: ["a"], verdicts: [[true]] }, { method: "protocol" })).detail).toContain(
      "needs dimensions",
    );
    expect(judge.calls).toEqual([]);
  });
});

describe("rescore", () => {
  async function scoreThenRescore(options, change = {}) {
    const prompt = fresh();
    const { rubric_id, results } = await score({ prompt, rubric, responses });
    judge.calls = [];
    const group = { prompt, rubric: rubric_id, response_ids: results.map(({ response_id }) => response_id), ...change };
    const { body } = await post("/v1/rescore", { ...options, groups: [group] });
    expect(judge.calls).toEqual([]);
    return body.groups[0];
  }

  it("recomputes under another method", async () => {
    expect((await scoreThenRescore({ method: "conjunctive" })).rewards).toEqual([1, 0, 0, 0]);
  });

  it("recomputes under other weights, rules included", async () => {
    const reweighed = rubric.criteria.map((criterion) => ({ ...criterion, weight: 1 }));
    expect((await scoreThenRescore({ method: "explicit" }, { rubric: reweighed })).rewards).toEqual([
      0.75, 0.75, 0.25, 0,
    ]);
  });

  it("leaves unscored what was never judged", async () => {
    const { rewards, results } = await scoreThenRescore({ method: "protocol" });
    expect(rewards).toEqual([null, null, null, 0]);
    expect(results[0].error.code).toBe("verdict_not_stored");
  });
});
