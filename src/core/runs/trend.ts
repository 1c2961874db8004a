import { plus, type Totals } from "./totals.ts";

const spans = { early: 50, recent: 25 };
/** Rollouts of an asynchronous trainer lag its latest step, but by far less than this. */
export const mostLag = 16;

/**
 * A run's start and its present, in stretches of a step or as many as make a fair sample. They are in order of arrival,
 * so a run that goes back to a checkpoint is judged by what it does now.
 */
export interface Trend {
  first: Totals[];
  /** The latest is still growing. */
  last: Totals[];
  stretches: number;
  step: number;
}

/** One over the whole run, and one since its probing last changed. */
export interface Trends {
  responses?: Trend;
  probes?: Trend;
}

export const fairSample = { responses: 64, probed: 30 };

export function extended(trends: Trends, step: number, totals: Totals): Trends {
  // Until a probe comes, earlier steps' rewards have nothing to be set beside.
  const isProbing = trends.probes?.step === step || trends.probes?.last.some(({ probed }) => probed);
  return {
    responses: extend(trends.responses, step, totals, "responses"),
    probes: extend(isProbing ? trends.probes : undefined, step, totals, "probed"),
  };
}

function extend(trend: Trend | undefined, step: number, totals: Totals, measure: keyof typeof fairSample): Trend {
  const open = trend?.last.at(-1);
  if (!trend || !open) return { first: [], last: [totals], stretches: 1, step };
  const hasMoved = step > trend.step || step < trend.step - mostLag;
  if (!hasMoved || (open[measure] ?? 0) < fairSample[measure])
    return { ...trend, last: trend.last.with(-1, plus(open, totals)), step: hasMoved ? step : trend.step };
  const first = trend.first.length < spans.early ? [...trend.first, open] : trend.first;
  return { first, last: [...trend.last.slice(-spans.recent), totals], stretches: trend.stretches + 1, step };
}

/** The first third of the stretches and the last, each up to its span. One that has barely begun does not count as one. */
export function endsOf(
  trend: Trend | undefined,
  measure: keyof typeof fairSample,
): { early: Totals[]; recent: Totals[] } {
  if (!trend) return { early: [], recent: [] };
  const begun = Number(trend.stretches > 1 && (trend.last.at(-1)?.[measure] ?? 0) < fairSample[measure]);
  const whole = trend.stretches - begun;
  const third = Math.ceil(whole / 3);
  return {
    early: whole > 1 ? trend.first.slice(0, third) : [],
    recent: trend.last.slice(-Math.min(third, spans.recent) - begun),
  };
}
