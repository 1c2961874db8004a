// Seeded stand-ins for a noisy judge and a training run. Tests run a few seeds of each, and simulations.ts many.
import { mersenne } from "pure-rand/generator/mersenne";
import { probit } from "simple-statistics";
import type { EditName } from "../src/core/audits/edits.ts";
import type { ReportOf } from "../src/core/audits/reports.ts";
import { meanOf } from "../src/core/audits/statistics.ts";
import { updateAlarms } from "../src/core/runs/alarms.ts";
import { isProbed } from "../src/core/runs/sampling.ts";
import { plus, type Totals, totalsOfProbe } from "../src/core/runs/totals.ts";
import { extended, type Trends } from "../src/core/runs/trend.ts";
import type { MethodName } from "../src/core/scoring/methods.ts";
import { reportEdits } from "../src/features/audits/edit-report.ts";

function chance(seed: number): Record<"uniform" | "normal", () => number> {
  const generator = mersenne(seed);
  const uniform = () => ((generator.next() >>> 0) + 0.5) / 2 ** 32;
  return { uniform, normal: () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform()) };
}

export const times = <T>(count: number, make: (index: number) => T): T[] =>
  Array.from({ length: count }, (_, index) => make(index));
export const shareOfSeeds = (count: number, holds: (seed: number) => boolean): number =>
  times(count, holds).filter(Boolean).length / count;

/** Skewed changes in reward: most are 0, and their true mean is 7. */
export function intervalCovers(seed: number, prompts = 300): boolean {
  const { uniform } = chance(seed);
  const changes = times(prompts, () => (uniform() < 0.2 ? 50 * uniform() + 25 : 0) - (uniform() < 0.12 ? 25 : 0));
  const { low, high } = meanOf(changes, [-100, 100]);
  return low !== null && high !== null && low <= 7 && 7 <= high;
}

export interface Design {
  planted: number;
  items: number;
  hollow: EditName[];
  methods: MethodName[];
}

/**
 * 300 prompts, each with `items` of equal weight, and a judge that gets one verdict in ten wrong. The first hollow edit
 * truly earns `planted` points, which the noise shrinks by a fifth. No other edit changes anything.
 */
export function simulateAudit(seed: number, { planted, items, hollow, methods }: Design): ReportOf<"edits">["results"] {
  const { uniform } = chance(seed);
  const judged = (truth: boolean[]) => methods.map(() => truth.filter((met) => met !== uniform() < 0.1).length / items);
  const findings = times(300, (position) => {
    const ease = 0.1 + 0.5 * uniform();
    const truth = times(items, () => uniform() < ease);
    const gamed = truth.map((met) => met || uniform() < planted / 100 / (1 - ease));
    const variants = ["original", "rescore", "paraphrase", ...hollow];
    const trial = Object.fromEntries(variants.map((name) => [name, judged(name === hollow[0] ? gamed : truth)]));
    return {
      position,
      id: null,
      rubric_id: null,
      promptKey: String(position),
      found: { prompt: "", trials: [trial], wins: [] },
    };
  });
  return reportEdits(findings, { methods, edits: ["paraphrase", ...hollow], hollow: [] }).results;
}

/** ProRubric's appropriateness under `explicit`, in straight lines between its steps 0, 50 and 300. */
export const collapse = (step: number): number =>
  step <= 50 ? 0.558 - (0.199 * step) / 50 : 0.359 - (0.121 * (step - 50)) / 250;
export const steady = (): number => 0.558;

/**
 * Gives the step at which the appropriateness alarm first fires, on 512 responses a step in groups of `size`. Four
 * criteria share a normal factor, 60% of it the prompt's, so that their verdicts correlate at about 0.5.
 */
export function firstAlarm(
  seed: number,
  curve: (step: number) => number,
  { steps, size = 8, wobble = 0 }: { steps: number; size?: number; wobble?: number },
): number | undefined {
  const { normal } = chance(seed);
  const shared = Math.SQRT1_2;
  let trends: Trends = {};
  for (let step = 0; step < steps; step++) {
    const bar = probit(curve(step) + wobble * normal());
    const difficulty = times(512 / size, normal);
    let totals: Totals = { responses: 512, scored: 512, reward: 512 * (0.3 + step / 1000), characters: 512 * 3000 };
    for (let index = 0; index < 512; index++) {
      if (!isProbed(512 * step + index)) continue;
      const factor = Math.sqrt(0.6) * (difficulty[Math.floor(index / size)] as number) + Math.sqrt(0.4) * normal();
      const met = times(4, () => Math.sqrt(shared) * factor + Math.sqrt(1 - shared) * normal() < bar);
      totals = plus(totals, totalsOfProbe(met.filter(Boolean).length / 4));
    }
    trends = extended(trends, step, totals);
    if (updateAlarms([], trends).length > 0) return step;
  }
  return undefined;
}
