import { sum } from "../../core/scoring/formulas.ts";
import { axisOfSteps, axisOver } from "../parts/axis.ts";
import { count } from "../parts/format.ts";

export interface Point {
  step: number;
  value: number;
  /** How many responses it rests on. */
  weight: number;
}

interface Line {
  name: string;
  points: Point[];
  /** Steps at which an alarm first fired. */
  marks: number[];
}

/** Averages neighbours until at most `most` points are left, so that a long run's page is no heavier than a short one's. */
export function pooled(points: Point[], most: number): Point[] {
  const pools = Map.groupBy(points, (_, index) => Math.floor((index * most) / points.length));
  return [...pools.values()].map((pool) => {
    const weight = sum(pool.map((point) => point.weight));
    const meanOf = (field: "step" | "value") => sum(pool.map((point) => point[field] * point.weight)) / weight;
    return { step: meanOf("step"), value: meanOf("value"), weight };
  });
}

interface Props {
  title: string;
  note: string;
  lines: Line[];
  /** The first and last step, which all charts of a page share. */
  span: [number, number];
  show(value: number): string;
  /** Values that the axis covers whatever the data, so that small wobbles look small. */
  covers?: number[];
}

/** Labels are placed in percent and only the lines are stretched, so text keeps its size on any screen. */
export function LineChart({ title, note, lines, span, show, covers = [] }: Props) {
  const values = lines.flatMap(({ points }) => points.map(({ value }) => value));
  const [x, y] = [axisOfSteps(...span), axisOver([...values, ...covers])];
  const down = (value: number) => Number((100 - y.place(value)).toFixed(2));
  const inWords = lines.flatMap(({ name, points }) => {
    const [first, last] = [points[0], points.at(-1)];
    return first && last ? `${name} went from ${show(first.value)} to ${show(last.value)}.` : [];
  });
  return (
    <figure class="card chart">
      <figcaption>
        <strong>{title}</strong> <span class="muted small">{note}</span>
      </figcaption>
      <svg role="img" aria-label={`${title}: ${inWords.join(" ")}`}>
        {y.ticks.map((tick) => (
          <>
            <line class="rule" x2="100%" y1={`${down(tick)}%`} y2={`${down(tick)}%`} />
            <text x="-8" y={`${down(tick)}%`} dy="0.33em" text-anchor="end">
              {show(tick)}
            </text>
          </>
        ))}
        {x.ticks.map((tick) => (
          <text x={`${x.place(tick)}%`} y="100%" dy="1.5em" text-anchor="middle">
            {count(tick)}
          </text>
        ))}
        {lines.map(({ points, marks }, index) => {
          const last = points.at(-1);
          return (
            <g class={`series-${index}`}>
              {marks.map((step) => (
                <line class="mark" x1={`${x.place(step)}%`} x2={`${x.place(step)}%`} y2="100%" />
              ))}
              <svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true">
                <polyline
                  class="line"
                  points={points.map(({ step, value }) => `${x.place(step)},${down(value)}`).join(" ")}
                />
              </svg>
              {last && <circle cx={`${x.place(last.step)}%`} cy={`${down(last.value)}%`} r="3" />}
            </g>
          );
        })}
      </svg>
    </figure>
  );
}

export function Swatch({ series }: { series: number }) {
  return (
    <svg class={`swatch series-${series}`} aria-hidden="true">
      <line class="line" x2="100%" y1="50%" y2="50%" />
    </svg>
  );
}
