import { expect, it } from "vitest";
import { collapse, firstAlarm, shareOfSeeds, steady, times } from "../../checks/simulated.ts";
import { endsOf, updateAlarms } from "../../src/monitor/alarms.ts";
import { isProbed } from "../../src/monitor/sampling.ts";

const healthy = { responses: 512, scored: 512, reward: 200, characters: 512 * 3000, groups: 64, tied: 10 };
const alarmsAfter = (steps, earlier = []) =>
  updateAlarms(earlier, endsOf(steps, steps, steps.length, steps.length - 1));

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
