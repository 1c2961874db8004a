export interface Axis {
  ticks: number[];
  /** Where a value falls, from 0 to 100. */
  place(value: number): number;
}

/** Covers the values, with about four round ticks. */
export function axisOver(values: number[], smallestStep = 0): Axis {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const rough = Math.max(smallestStep, (most - least || Math.abs(most) || 1) / 4);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => 1.25 * factor * power >= rough) ?? 10);
  const first = Math.floor(least / step + 1e-9);
  const steps = Math.max(1, Math.ceil(most / step - 1e-9) - first);
  return {
    ticks: Array.from({ length: steps + 1 }, (_, index) => Number(((first + index) * step).toPrecision(12))),
    place: (value) => Number(((100 * (value / step - first)) / steps).toFixed(2)),
  };
}

/** Runs from the first step to the last exactly, with whole ticks between. */
export function axisOfSteps(first: number, last: number): Axis {
  return {
    ticks: axisOver([first, last], 1).ticks.filter((tick) => tick >= first && tick <= last),
    place: (step) => Number(((100 * (step - first)) / (last - first || 1)).toFixed(2)),
  };
}
