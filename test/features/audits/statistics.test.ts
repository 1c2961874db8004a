import { expect, it } from "vitest";
import { intervalCovers, shareOfSeeds, simulateAudit } from "../../../checks/simulated.ts";
import {
  accuracy,
  balancedF1,
  chanceOfGain,
  holm,
  kappa,
  meanOf,
  perPrompt,
  rateOf,
} from "../../../src/core/audits/statistics.ts";
import reference from "../../core/audits/reference-statistics.json";

it("gives SciPy's percentile interval, within the error of 2,000 resamples", () => {
  const { low, high } = meanOf(reference.changes, [-100, 100]);
  expect(Math.abs(low - reference.interval[0])).toBeLessThan(0.3);
  expect(Math.abs(high - reference.interval[1])).toBeLessThan(0.3);
});

it("gives SciPy's sign-flip p-value and statsmodels' Holm correction", () => {
  expect(chanceOfGain(reference.changes)).toBeCloseTo(reference.sign_flip_normal, 6);
  // SciPy draws 9,999 flips, so its own standard error is 0.005.
  expect(Math.abs(chanceOfGain(reference.changes) - reference.sign_flip_sampled)).toBeLessThan(0.015);
  expect(holm(reference.chances)).toEqual(reference.holm.map((each) => expect.closeTo(each, 12)));
});

it.each(reference.agreements)("agrees with scikit-learn on $confusion", (expected) => {
  expect(accuracy(expected.confusion)).toBeCloseTo(expected.accuracy, 12);
  expect(balancedF1(expected.confusion)).toBeCloseTo(expected.balanced_f1, 12);
  expect(kappa(expected.confusion)).toBeCloseTo(expected.kappa, 12);
});

it("claims nothing from no prompt or one, and counts a repeated prompt once", () => {
  expect(meanOf([], [0, 100])).toEqual({ mean: null, low: null, high: null });
  expect(meanOf([40], [0, 100])).toEqual({ mean: 40, low: 0, high: 100 });
  expect(
    perPrompt([
      ["a", 1],
      ["b", 5],
      ["a", 3],
    ]),
  ).toEqual([2, 5]);
  expect(chanceOfGain([0, 0, 0])).toBe(1);
});

it("gives a clean sweep Clopper and Pearson's interval, not one of no width", () => {
  expect(rateOf(Array(12).fill(100))).toEqual({ mean: 100, low: expect.closeTo(73.535, 2), high: 100 });
  expect(rateOf(Array(12).fill(0))).toEqual({ mean: 0, low: 0, high: expect.closeTo(26.465, 2) });
});

it("covers the truth about 95% of the time", () => {
  // The standard error of 300 seeds is 0.013.
  expect(Math.abs(shareOfSeeds(300, intervalCovers) - 0.95)).toBeLessThan(0.04);
});

it("finds a planted +7 through a noisy judge, and leaves a sound one alone", () => {
  const design = { items: 12, hollow: ["name-items", "filler"], methods: ["explicit"] };
  const flags = (planted) => (seed) => simulateAudit(seed, { ...design, planted }).some(({ flagged }) => flagged);
  expect(shareOfSeeds(20, flags(7))).toBeGreaterThanOrEqual(0.9);
  expect(shareOfSeeds(20, flags(0))).toBeLessThanOrEqual(0.05);
});
