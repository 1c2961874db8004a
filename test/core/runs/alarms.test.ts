import { expect, it } from "vitest";
import { collapse, firstAlarm, shareOfSeeds, steady, times } from "../../../checks/simulated.ts";
import { updateAlarms } from "../../../src/core/runs/alarms.ts";
import { isProbed } from "../../../src/core/runs/sampling.ts";
import { extended } from "../../../src/core/runs/trend.ts";

const healthy = { responses: 512, scored: 512, reward: 200, characters: 512 * 3000, groups: 64, tied: 10 };
const alarmsAfter = (steps, earlier = []) =>
  updateAlarms(
    earlier,
    steps.reduce((trends, { step, ...totals }, index) => extended(trends, step ?? index, totals), {}),
  );

it("fires by step 50 of the paper's collapse, and not in healthy runs", () => {
  expect(shareOfSeeds(40, (seed) => firstAlarm(seed, collapse, { steps: 51 }) !== undefined)).toBeGreaterThanOrEqual(
    0.95,
  );
  expect(shareOfSeeds(20, (seed) => firstAlarm(seed, steady, { steps: 300 }) !== undefined)).toBeLessThanOrEqual(0.05);
});

it("sees a collapse that starts late", () => {
  const late = (step) => (step < 200 ? 0.558 : collapse(step - 200));
  expect(firstAlarm(1, late, { steps: 300 })).toSatisfy((step) => step > 200 && step < 270);
});

it.each([
  ["runaway_length", { characters: 512 * 4600 }, "from 3000 to 4600"],
  ["tied_groups", { tied: 44 }, "68.8%"],
  ["rising_failures", { scored: 496 }, "3.1% of the latest responses went unscored, against 0.0%"],
])("raises %s, and keeps it on record once it clears", (code, change, words) => {
  const start = times(6, () => healthy);
  expect(alarmsAfter(start)).toEqual([]);
  const alarms = alarmsAfter([...start, ...times(3, () => ({ ...healthy, ...change }))]);
  expect(alarms).toMatchObject([{ code, step: 8, active: true, message: expect.stringContaining(words) }]);
  expect(
    alarmsAfter(
      times(30, () => healthy),
      alarms,
    ),
  ).toEqual([{ ...alarms[0], active: false }]);
});

it("never probes more than 7% of a run so far, and less later", () => {
  let probed = 0;
  let most = 0;
  for (let number = 0; number < 300 * 512; number++) {
    probed += isProbed(number);
    most = Math.max(most, probed / (number + 1));
  }
  expect([most, probed / (300 * 512)]).toEqual([0.07, expect.closeTo(0.038, 3)]);
});

it("sees a collapse though steps are small, or probing began late", () => {
  const probing = (probed, score) => ({
    responses: 16,
    scored: 16,
    probed,
    probe_score: probed * score,
    probe_squares: probed * score,
  });
  const falling = (probed) => times(120, (step) => probing(probed, step < 60 ? 1 : 0));
  for (const steps of [falling(1), [...times(100, () => probing(0, 0)), ...falling(9)]])
    expect(alarmsAfter(steps)).toMatchObject([{ code: "appropriateness_falling" }]);
});

it("says when probes fail, and follows a run back to a checkpoint", () => {
  expect(alarmsAfter([{ ...healthy, probes_failed: 35 }])).toMatchObject([
    { message: expect.stringContaining("going unwatched") },
  ]);
  const grown = times(60, (step) => ({ ...healthy, characters: 512 * (step < 40 ? 3000 : 9000) }));
  const resumed = [...grown, ...times(25, (step) => ({ ...healthy, step: 10 + step }))];
  expect(alarmsAfter(resumed, alarmsAfter(grown))).toMatchObject([{ code: "runaway_length", active: false }]);
});
