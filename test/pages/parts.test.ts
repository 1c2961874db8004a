import fc from "fast-check";
import { expect, it } from "vitest";
import { planFor } from "../../src/core/scoring/plan.ts";
import { arithmeticOf } from "../../src/pages/parts/arithmetic.ts";
import { axisOver } from "../../src/pages/parts/axis.ts";
import { GradedText } from "../../src/pages/parts/graded-text.tsx";
import { holdsFor } from "../support/property.ts";

const criteria = [5, 3, -2].map((weight) => ({ text: `Weighs ${weight}`, weight }));
const dimensions = [[0], [1, 2]].map((criteria) => ({
  name: "",
  description: "Does it",
  failure_clause: "",
  criteria,
}));

it.each([
  ["explicit", "numeric", "criterion", [1, 1, 1], "(5 + 3 − 2) / 8 = 0.75"],
  ["explicit", "numeric", "criterion", [0, 0, 1], "−2 / 8 = −0.25, clipped to 0.00"],
  ["explicit", "categorical", "criterion", [1, 0, 0], "(1 + 0.9) / 2.6 = 0.73"],
  ["protocol", "numeric", "dimension", [0, 0], "0 / 10 = 0.00"],
  ["conjunctive", "numeric", "criterion", [1, 1, 1], "5 / 10 = 0.50"],
  ["graded", "numeric", "dimension", [3, 1], "(5 + 1.667) / 10 = 0.67"],
  ["implicit", "numeric", "overall", [7], "(7 − 1) / 9 = 0.67"],
])("writes out the sum under %s with %s weights", (method, weighting, on, values, sum) => {
  const plan = planFor(method, { checklist: { criteria, weighting }, dimensions }, {}, []);
  expect(
    arithmeticOf(
      plan,
      values.map((value, index) => ({ on, index, value })),
    ),
  ).toBe(sum);
});

it.each([
  ["One. Two.", "One. Two.\n\nThree <b>.", "One. Two.\n\n<ins>Three &lt;b&gt;.</ins>"],
  ["One. Two. Three.", "One. Three.", "One. <del>Two.</del> Three."],
  ["One. Two.", "One. Two. One. Two.", "One. Two. <ins>One. Two.</ins>"],
  ["去医院。多喝水。", "去医院。做个CT。多喝水。", "去医院。<ins>做个CT。</ins>多喝水。"],
])("marks the sentences that changed from %j", (before, after, marked) => {
  expect(String(GradedText({ before, text: after })).replace(/<\/?p.*?>/g, "")).toBe(marked);
});

it("draws every value inside its axis, with few ticks", () => {
  const value = fc.tuple(fc.integer({ min: -1e6, max: 1e6 }), fc.constantFrom(1, 1e3, 1e6)).map(([a, b]) => a / b);
  holdsFor(fc.array(value, { minLength: 1 }), (values) => {
    const { ticks, place } = axisOver(values);
    expect(values.map(place).filter((at) => !(at >= 0 && at <= 100))).toEqual([]);
    expect(ticks.length).toBeLessThan(9);
  });
});
