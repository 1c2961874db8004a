import type { Child } from "hono/jsx";
import type { Estimate } from "../../core/audits/statistics.ts";
import { type Axis, axisOver } from "../parts/axis.ts";
import { fixed, missing, signed } from "../parts/format.ts";

export interface IntervalGroup {
  label: Child;
  intervals: (Estimate & { method: string; note?: Child })[];
}

export function withInterval({ mean, low, high }: Estimate, show = fixed, digits = 1): Child {
  if (mean === null) return missing;
  return (
    <>
      {show(mean, digits)}{" "}
      {low !== null && (
        <span class="muted range">
          ({show(low, digits)} to {show(high, digits)})
        </span>
      )}
    </>
  );
}

function Interval({ axis, estimate: { mean, low, high } }: { axis: Axis; estimate: Estimate }) {
  const at = (value: number) => `${axis.place(value)}%`;
  return (
    <svg aria-hidden="true">
      {axis.ticks.map((tick) => (
        <line class={tick === 0 ? "rule zero" : "rule"} x1={at(tick)} x2={at(tick)} y2="100%" />
      ))}
      {low !== null && high !== null && <line class="span" x1={at(low)} x2={at(high)} y1="50%" y2="50%" />}
      {mean !== null && <circle cx={at(mean)} cy="50%" r="4.5" />}
    </svg>
  );
}

/** Every figure is also written out, so the drawing is hidden from screen readers. */
export function IntervalPlot({ groups, methods }: { groups: IntervalGroup[]; methods: string[] }) {
  const ends = groups.flatMap(({ intervals }) => intervals.flatMap(({ mean, low, high }) => [mean, low, high]));
  const axis = axisOver([-1, 1, ...ends.filter((end) => end !== null)]);
  return (
    <div class="items intervals">
      <div aria-hidden="true">
        <span class="eyebrow">Change in reward ×100</span>
        <div class="interval">
          <span />
          <svg aria-hidden="true">
            {axis.ticks.map((tick) => (
              <text x={`${axis.place(tick)}%`} y="70%" text-anchor="middle">
                {signed(tick, Number.isInteger(tick) ? 0 : 1)}
              </text>
            ))}
          </svg>
        </div>
      </div>
      {groups.map(({ label, intervals }) => (
        <div>
          <div>{label}</div>
          <div>
            {intervals.map(({ method, note, ...estimate }) => (
              <div class={`interval series-${methods.indexOf(method) % 6}`}>
                <span class="method">{method}</span>
                <Interval axis={axis} estimate={estimate} />
                <span class="number">
                  {note} {withInterval(estimate, signed)}
                </span>
              </div>
            ))}
          </div>
        </div>
      ))}
    </div>
  );
}
