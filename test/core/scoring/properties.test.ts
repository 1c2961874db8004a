import fc from "fast-check";
import { expect, it } from "vitest";
import { roundForFloat32 } from "../../../src/core/rewards/group-scores.ts";
import { readRubric } from "../../../src/core/rubric/read-rubric.ts";
import { advantagesOf } from "../../../src/core/scoring/advantages.ts";
import { methodNames } from "../../../src/core/scoring/methods.ts";
import { planFor } from "../../../src/core/scoring/plan.ts";
import { scoreOf } from "../../../src/core/scoring/score.ts";
import { holdsFor } from "../../support/property.ts";

const item = (weight) => fc.record({ weight, met: fc.boolean(), home: fc.nat(3), order: fc.nat() });
const itemsWith = (weight) =>
  fc
    .tuple(item(fc.integer({ min: 1, max: 10 })), fc.array(item(weight), { maxLength: 12 }))
    .map(([first, rest]) => [first, ...rest].map((each, id) => ({ ...each, text: `c${id}` })));
const items = itemsWith(fc.integer({ min: -10, max: 10 }));
const method = fc.constantFrom(...methodNames);
const options = fc.record(
  { dropout: fc.record({ share: fc.constantFrom(0.3, 0.9), seed: fc.nat() }) },
  { requiredKeys: [] },
);

/** Verdicts follow each criterion and dimension wherever it moves. */
function rewardOf(name, list, given = {}) {
  const checklist = readRubric(
    list.map(({ text, weight }) => ({ text, weight })),
    [],
  );
  const homes = [...new Set(list.map(({ home }) => home))];
  const dimensions = homes.map((home) => ({
    name: "",
    description: "d",
    failure_clause: "",
    criteria: [...list.keys()].filter((index) => list[index].home === home),
  }));
  const plan = planFor(name, { checklist, dimensions, reference: "r" }, given, []);
  const metCount = list.filter(({ met }) => met).length;
  const verdicts = plan.question.items.map(({ on, index, scale: { min, max } = { min: 0, max: 1 } }) => {
    const seed = on === "dimension" && name !== "single" ? homes[index] + metCount : metCount;
    return {
      on,
      index,
      value: on === "criterion" && name !== "predefined" ? Number(list[index].met) : min + (seed % (max - min + 1)),
    };
  });
  return scoreOf(plan, verdicts).reward;
}

it("keeps rewards between 0 and 1, or −1 and 1 under guarded", () => {
  holdsFor(method, items, options, fc.constantFrom("numeric", "categorical"), (name, list, given, weighting) => {
    const reward = rewardOf(name, list, { ...given, weighting });
    expect(reward >= (name === "guarded" ? -1 : 0) && reward <= 1).toBe(true);
  });
});

it("does not depend on the order of criteria", () => {
  holdsFor(method, items, options, (name, list, given) => {
    expect(
      rewardOf(
        name,
        list.toSorted((a, b) => a.order - b.order),
        given,
      ),
    ).toBeCloseTo(rewardOf(name, list, given), 12);
  });
});

it("does not change when all weights are scaled", () => {
  holdsFor(method, items, options, fc.constantFrom(0.001, 0.7, 3, 1000), (name, list, given, factor) => {
    const scaled = list.map((each) => ({ ...each, weight: each.weight * factor }));
    expect(rewardOf(name, scaled, given)).toBeCloseTo(rewardOf(name, list, given), 12);
  });
});

it("makes conjunctive equal explicit, with one-criterion dimensions and positive weights", () => {
  holdsFor(itemsWith(fc.integer({ min: 1, max: 10 })), fc.constantFrom("numeric", "categorical"), (list, weighting) => {
    const apart = list.map((each, home) => ({ ...each, home }));
    expect(rewardOf("conjunctive", apart, { weighting })).toBeCloseTo(rewardOf("explicit", apart, { weighting }), 12);
  });
});

it("gives advantages that sum to 0 and do not depend on the order of responses", () => {
  holdsFor(fc.array(fc.option(fc.nat(20).map((k) => k / 20)), { minLength: 1 }), (rewards) => {
    const advantages = advantagesOf(rewards, "grpo");
    expect(advantages.reduce((a, b) => a + b)).toBeCloseTo(0, 9);
    expect(advantagesOf(rewards.toReversed(), "grpo").toReversed()).toEqual(
      advantages.map((value) => expect.closeTo(value, 9)),
    );
  });
});

it("gives a tied group exactly 0, here and in a trainer's float32", () => {
  expect(advantagesOf([0.1 + 0.2, 0.3, null], "grpo")).toEqual([0, 0, 0]);
  const residue = (reward, size) => {
    const total = Array(size)
      .fill(Math.fround(reward))
      .reduce((sum, each) => Math.fround(sum + each));
    return Math.fround(reward) - Math.fround(total / size);
  };
  expect(residue(7 / 20, 8)).not.toBe(0);
  expect(residue(roundForFloat32(7 / 20), 8)).toBe(0);
  holdsFor(fc.double({ min: -0.5, max: 1, noNaN: true }), fc.integer({ min: 2, max: 256 }), (reward, size) => {
    expect(advantagesOf(Array(size).fill(reward), "grpo")).toEqual(Array(size).fill(0));
    expect(residue(roundForFloat32(reward), size)).toBe(0);
  });
});
