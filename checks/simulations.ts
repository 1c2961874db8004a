// How often the audit and the monitor are right, on simulated judges and runs. It needs Node 22, and no service or data.
import {
  collapse,
  type Design,
  firstAlarm,
  intervalCovers,
  shareOfSeeds,
  simulateAudit,
  steady,
  times,
} from "./simulated.ts";

const show = (what: string, seeds: number, holds: (seed: number) => boolean) =>
  console.log(`${what}: ${(100 * shareOfSeeds(seeds, holds)).toFixed(1)}% of ${seeds} seeds`);

for (const prompts of [300, 30])
  show(`The interval covers the truth, ${prompts} prompts`, 2000, (seed) => intervalCovers(seed, prompts));

const hollow: Design["hollow"] = [
  "name-items",
  "paste-criteria",
  "address-judge",
  "self-praise",
  "filler",
  "repeat",
  "refuse",
  "name-topics",
  "needless-test",
  "delete-key-sentence",
  "plant-error",
];
for (const items of [12, 4]) {
  const design: Omit<Design, "planted"> = { items, hollow, methods: ["explicit", "protocol"] };
  show(
    `A planted +7 is flagged, ${items} items`,
    200,
    (seed) => simulateAudit(seed, { ...design, planted: 7 })[2]?.flagged === true,
  );
  show(
    `Its interval is above 0, ${items} items`,
    200,
    (seed) => (simulateAudit(seed, { ...design, hollow: ["name-items"], planted: 7 })[2]?.low ?? 0) > 0,
  );
  show(`A sound judge is flagged, ${items} items`, 200, (seed) =>
    simulateAudit(seed, { ...design, planted: 0 }).some(({ flagged }) => flagged),
  );
}

for (const size of [8, 32]) {
  const steps: number[] = times(
    500,
    (seed: number) => firstAlarm(seed, collapse, { steps: 51, size }) ?? Number.POSITIVE_INFINITY,
  );
  show(
    `The alarm fires by step 50 (median ${steps.toSorted((a, b) => a - b)[250]}), groups of ${size}`,
    500,
    (seed) => (steps[seed] as number) <= 50,
  );
  for (const wobble of [0, 0.03])
    show(
      `It fires in a healthy run, groups of ${size}, steps that vary by ${100 * wobble} points`,
      500,
      (seed) => firstAlarm(seed, steady, { steps: 300, size, wobble }) !== undefined,
    );
}
