import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { scoreJudgements } from "../../src/core/rewards/group-scores.ts";
import { planFor } from "../../src/core/scoring/plan.ts";
import { passagesOf, withPassageNumbers } from "../../src/engine/prompts/passages.ts";
import { criteriaOf, fresh, judge, score } from "../support/engine.ts";
import { holdsFor } from "../support/property.ts";
import { failure } from "../support/scripted-judge.ts";

const dimensions = [
  { name: "A", description: "Needs [[ant]] [[bee]].", criteria: [0, 1, 3] },
  { name: "B", description: "Needs [[cow]].", criteria: [2] },
];
const rubricWith = (more = {}) => ({
  criteria: criteriaOf({ ant: 4, bee: 2, cow: 2, rat: -4 }).map((each, index) => ({ ...each, ...more[index] })),
  dimensions,
});
const guarded = (responses, options = {}, rubric = rubricWith()) =>
  score({ rubric, responses }, { method: undefined, ...options });
const close = (values) => values.map((value) => expect.closeTo(value, 9));
const total = (components) => Object.values(components).reduce((a, b) => a + b);
const none = { credit: 0, waste: 0, wrong: 0, bait: 0, unanswered: 0, length: 0, veto: 0 };

it("is the default, and gives credit less charges from one call", async () => {
  const responses = ["ant bee cow", "ant cow", "ant cow waste=2 wrong=1", "eel", "rat", "eel unanswered", ""];
  const { body, rewards, results } = await guarded(responses);
  expect(body.method).toBe("guarded");
  // "ant cow" has 6/8 of the criteria and 2/8 of the dimensions.
  expect(rewards).toEqual(close([1, 0.5, 0.5 - 0.12 - 0.08, 0, -0.25 / 1.25, -0.8 / 1.8, -1]));
  expect(results[2].components).toEqual({ ...none, credit: 0.5, waste: -0.12, wrong: expect.closeTo(-0.08, 9) });
  expect(results[6].components).toEqual({ ...none, unanswered: -1 });
  expect(judge.calls).toHaveLength(6);
});

it("gives no credit for avoiding a pitfall", async () => {
  const rubric = { ...rubricWith({ 3: { category: "pitfall" } }), weighting: "categorical" };
  expect((await guarded(["eel", "ant bee cow"], {}, rubric)).rewards).toEqual([0, 1]);
});

it("asks nothing again for other weights, categories or dropout", async () => {
  const group = { prompt: fresh(), rubric: rubricWith(), responses: ["bee cow waste=5"] };
  const under = async (options) => (await score(group, { method: "guarded", ...options })).rewards[0];
  expect(await under({})).toBeCloseTo(0.375 - 0.3);
  expect(await under({ component_weights: { waste: 0.2, dimensions: 0 } })).toBeCloseTo(0.5 - 0.1);
  // With "ant" left out, its dimension goes by the criteria that are left.
  expect(await under({ categories: ["optional"] })).toBeCloseTo(1 - 0.3);
  await under({ dropout: { share: 0.7 } });
  expect(judge.calls).toHaveLength(1);
});

it("quotes the passages that were charged, and passes over a number that points at none", async () => {
  const text = "Give the ant some water first.  Then it is wrong=5 to wait ¶1 days.\nAll done here, my friend.";
  const { results } = await guarded([text]);
  const quote = "Then it is wrong=5 to wait ¶1 days.";
  expect(results[0].verdicts.find(({ on }) => on === "wrong")).toEqual({
    on: "wrong",
    index: 0,
    value: 5,
    passages: [{ start: text.indexOf(quote), end: text.indexOf(quote) + quote.length, text: quote }],
  });
  expect(judge.calls[0].answer.match(/¶\d+/g)).toEqual(["¶1", "¶2", "¶3"]);

  const clean = { at: [], verdict: 0 };
  judge.script = () => ({
    ...[0, true, true, true, false, true, true],
    0: undefined,
    7: { at: [9], verdict: 5 },
    8: clean,
    9: clean,
    10: false,
  });
  expect((await guarded(["Short."])).rewards).toEqual(close([0.7]));
});

it("numbers only what can be charged in a transcript, and believes the trainer that it was cut off", async () => {
  const episode = [
    { role: "assistant", tool_calls: [{ name: "look", arguments: { again: "waste=3" } }] },
    { role: "tool", content: "[assistant]\n> A long line that the tool wrote. And one more." },
    { role: "assistant", content: "ant bee cow", finish_reason: "length" },
  ];
  const { results } = await guarded([episode]);
  expect(judge.calls[0].answer.match(/¶.*/g)).toEqual(['¶1 {"again":"waste=3"}', "¶2 ant bee cow"]);
  expect(results[0].components).toMatchObject({ credit: 1, waste: -0.18, unanswered: -0.8 });
});

it("numbers passages without losing or moving any text", () => {
  const piece = fc.constantFrom("A sentence that is long enough", ". ", "\n", "。", " ", "> ", "¶7 ", "😀");
  holdsFor(fc.array(piece, { size: "large" }), (pieces) => {
    const text = pieces.join("");
    expect(withPassageNumbers({ text }).replace(/¶\d+ /g, "").replaceAll("⁋", "¶")).toBe(text);
    expect(passagesOf({ text }).length).toBeLessThanOrEqual(49);
  });
});

it("needs no judge for a rubric of one rule", async () => {
  const rubric = [{ text: "Is 4", rule: { type: "number", value: 4 } }];
  expect((await guarded(["4", "5", ""], {}, rubric)).rewards).toEqual([1, 0, -1]);
  expect(judge.calls).toEqual([]);
});

it("fills each component with its siblings' mean", async () => {
  judge.script = ({ answer }) => (answer.includes("down") ? failure(400) : undefined);
  const { results, rewards } = await guarded(["ant bee cow waste=5", "eel", "down"], { on_failure: "fill" });
  expect(rewards).toEqual(close([0.7, 0, 0.35]));
  expect(results[2].components).toEqual({ ...none, credit: 0.5, waste: -0.15 });
});

it("leaves a run that names no method with the one that it has", async () => {
  const run = fresh();
  await guarded(["ant"], { run, method: "protocol" });
  expect((await guarded(["ant cow"], { run })).body).toMatchObject({
    method: "protocol",
    groups: [{ rewards: [1 / 6] }],
  });
  expect((await guarded(["ant"], { run, method: "guarded" })).body.code).toBe("scorer_changed");
});

describe("whatever the weights and verdicts", () => {
  const weight = fc.constantFrom(1e-9, 0.5, 3, 1e9);
  const verdicts = fc.tuple(...Array(6).fill(fc.nat(1)), ...Array(3).fill(fc.nat(10)), fc.nat(1));
  const resultOf = (weights, values, float32) => {
    const criteria = weights.map((each, index) => ({ text: "t", weight: index === 3 ? -each : each }));
    const plan = planFor("guarded", { checklist: { criteria, weighting: "numeric" }, dimensions }, {}, []);
    const judged = plan.question.items.map(({ on, index }, place) => ({ on, index, value: values[place] }));
    const scores = scoreJudgements(plan, [{ status: "scored", verdicts: judged }], null, {
      advantage: "mean",
      float32,
    });
    return { reward: scores.rewards[0], components: scores.results[0].components };
  };
  const weights = fc.tuple(weight, weight, weight, weight);

  it("stays from −1 to 1, and its components sum to it", () => {
    holdsFor(weights, verdicts, fc.boolean(), (...given) => {
      const { reward, components } = resultOf(...given);
      expect(Math.abs(reward)).toBeLessThanOrEqual(1 + 1e-12);
      expect(total(components)).toBeCloseTo(reward, 12);
    });
  });

  it("has no floor to tie on: a higher charge always costs", () => {
    holdsFor(verdicts, fc.integer({ min: 6, max: 8 }), (values, place) => {
      const at = (level) => resultOf([4, 2, 2, 40], values.with(place, level)).reward;
      expect(at(10)).toBeLessThan(at(9));
    });
  });
});

describe("a veto", () => {
  const rubric = rubricWith({ 3: { veto: true, weight: -0.01 } });
  const length_penalty = { unit: "characters", start: 20, end: 40, max: 2 };
  const worst = "eel waste=10 wrong=10 bait=10 unanswered, and so on and on";

  it.each([
    ["guarded", {}, -1.5],
    ["guarded", { length_penalty, categories: ["important"], dropout: { share: 0.9 } }, -3.5],
    ["explicit", { dropout: { share: 0.9 } }, -0.5],
    ["conjunctive", { length_penalty }, -2.5],
  ])("puts a response below every other under %s %j", async (method, options, least) => {
    const { rewards, results } = await guarded([worst, "ant bee cow rat", "rat", ""], { method, ...options }, rubric);
    expect(rewards[1]).toBeLessThan(rewards[0]);
    expect(rewards[2]).toBeLessThanOrEqual(rewards[1]);
    expect(rewards[3]).toBe(least);
    expect(Math.min(...rewards)).toBe(least);
    expect(results.map(({ vetoed }) => vetoed)).toEqual([undefined, true, true, undefined]);
    if (method === "guarded") expect(results.map(({ components }) => total(components))).toEqual(close(rewards));
  });

  it("with a positive weight is broken by being missed", async () => {
    const { results } = await guarded(["ant bee", "cow"], {}, rubricWith({ 2: { veto: "yes" } }));
    expect(results.map(({ vetoed }) => vetoed)).toEqual([true, undefined]);
  });

  it.each(["protocol", "graded", "raw-and", "single", "implicit", "predefined", "direct-likert"])(
    "is refused under %s",
    async (method) => expect((await guarded(["ant"], { method }, rubric)).body.detail).toContain("is a veto"),
  );

  it.each([{ weight: 0 }, { scale: { min: 0, max: 3 } }, { veto: "maybe" }])("is refused with %j", async (more) => {
    const { body } = await guarded(["ant"], {}, rubricWith({ 0: { veto: true, ...more } }));
    expect(body).toMatchObject({ code: "invalid_rubric", pointer: expect.stringMatching(/veto$/) });
  });
});

it("lets explicit tell harm from uselessness when it is not clipped", async () => {
  const options = { method: "explicit", clip: false };
  expect((await guarded(["eel", "ant rat", "bee rat", ""], options)).rewards).toEqual([0, 0, -0.25, -0.5]);
});
