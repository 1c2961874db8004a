import type { Alarm, Step } from "../../core/runs/monitor.ts";
import { compact, fixed, percent, plain } from "../parts/format.ts";
import { LineChart, type Point, pooled } from "./line-chart.tsx";

export interface History {
  name: string;
  steps: Step[];
  alarms: Alarm[];
}

const mostPoints = 300;
/** A step has only a few probes, so single steps would show mostly noise. */
const mostProbePoints = 40;

function pointsOf(
  valueAt: (step: Step) => number | null,
  weightAt = (step: Step) => step.responses,
): (steps: Step[]) => Point[] {
  return (steps) =>
    steps.flatMap((each) => {
      const [value, weight] = [valueAt(each), weightAt(each)];
      return value === null || weight === 0 ? [] : { step: each.step, value, weight };
    });
}

function runningTotal(steps: Step[], amountAt: (step: Step) => number): Point[] {
  let total = 0;
  return steps.map((each) => {
    total += amountAt(each);
    return { step: each.step, value: total, weight: 1 };
  });
}

export function RunCharts({ runs }: { runs: History[] }) {
  const ends = runs.flatMap(({ steps }) => [steps[0]?.step ?? [], steps.at(-1)?.step ?? []].flat());
  const span: [number, number] = [Math.min(...ends), Math.max(...ends)];
  const anyStep = (holds: (step: Step) => boolean) => runs.some(({ steps }) => steps.some(holds));
  const plot = (points: (steps: Step[]) => Point[], code?: Alarm["code"], most = mostPoints) => ({
    span,
    lines: runs.map(({ name, steps, alarms }) => ({
      name,
      points: pooled(points(steps), most),
      marks: alarms.flatMap((alarm) => (alarm.code === code ? alarm.step : [])),
    })),
  });
  const isPriced = anyStep(({ usage }) => usage.cost > 0);
  const spent = ({ usage }: Step) => (isPriced ? usage.cost : usage.input_tokens + usage.output_tokens);
  const scored = ({ responses, unscored }: Step) => responses - unscored;
  return (
    <div class="charts">
      <LineChart
        title="Reward"
        note="mean of those scored"
        show={fixed}
        covers={[0.4, 0.6]}
        {...plot(
          pointsOf(({ reward }) => reward, scored),
          "appropriateness_falling",
        )}
      />
      {anyStep(({ appropriateness }) => appropriateness !== null) ? (
        <LineChart
          title="Appropriateness"
          note="on held-out criteria"
          show={fixed}
          covers={[0.4, 0.6]}
          {...plot(
            pointsOf(
              ({ appropriateness }) => appropriateness,
              ({ probed }) => probed,
            ),
            "appropriateness_falling",
            mostProbePoints,
          )}
        />
      ) : (
        <div class="card stack tight">
          <strong>Appropriateness</strong>
          <p class="muted">
            Nothing has been probed. Reward can rise while answers get worse, so have a second judge read a sample: add{" "}
            <code>--probe JUDGE</code> to <code>rubricate runs monitor</code>.
          </p>
        </div>
      )}
      <LineChart
        title="Length"
        note="mean characters"
        show={compact}
        covers={[0]}
        {...plot(
          pointsOf(({ characters }) => characters),
          "runaway_length",
        )}
      />
      <LineChart
        title="Spend"
        note={isPriced ? "cost so far" : "tokens so far"}
        show={isPriced ? plain : compact}
        covers={[0]}
        {...plot((steps) => runningTotal(steps, spent))}
      />
      <LineChart
        title="Tied groups"
        note="they teach nothing"
        show={percent}
        covers={[0, 1]}
        {...plot(
          pointsOf(
            ({ tied_share }) => tied_share,
            ({ groups }) => groups,
          ),
          "tied_groups",
        )}
      />
      <LineChart
        title="Unscored"
        note="share of responses"
        show={percent}
        covers={[0, 0.04]}
        {...plot(
          pointsOf(({ unscored, responses }) => unscored / responses),
          "rising_failures",
        )}
      />
    </div>
  );
}
