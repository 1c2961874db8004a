import { mean } from "../scoring/formulas.ts";
import { type Alarm, alarmCodes, type Step } from "./monitor.ts";
import { merged, stepOf, type Totals } from "./totals.ts";
import { endsOf, fairSample, type Trends } from "./trend.ts";

/** The test is made again at every step, so the usual 2 standard errors would cry wolf in most healthy runs. */
const standardErrors = 3.5;
const leastDrop = 0.03;
const lengthGrowth = 1.5;
const leastGroups = 32;
/** Well before `fill` starts to refuse requests, at 5%. */
const failureShare = 0.02;
const leastFailures = 8;

const summary = (steps: Totals[]): Step => stepOf(0, merged(steps));
const points = (share: number | null) => (100 * (share ?? 0)).toFixed(1);

/** The squared standard error of the probes' mean: by their own spread, or by the jitter between stretches if that is more. */
function uncertainty(steps: Totals[]): number {
  const { probed = 0, probe_score = 0, probe_squares = 0 } = merged(steps);
  const means = steps.flatMap((totals) => stepOf(0, totals).appropriateness ?? []);
  // Differences of neighbours, since a trend is no jitter.
  const jumps = means.slice(1).map((each, index) => (each - (means[index] as number)) ** 2 / 2);
  const variance = (probe_squares - probe_score ** 2 / probed) / (probed - 1);
  return Math.max(variance / probed, jumps.length > 0 ? mean(jumps) / means.length : 0);
}

type Finding = Pick<Alarm, "message" | "advice"> | undefined;

const checks: Record<Alarm["code"], (trends: Trends) => Finding> = {
  appropriateness_falling({ probes }) {
    const { early, recent } = endsOf(probes, "probed");
    const [before, now] = [summary(early), summary(recent)];
    if (Math.min(before.probed, now.probed) < fairSample.probed) return undefined;
    const drop = (before.appropriateness ?? 0) - (now.appropriateness ?? 0);
    if (drop < Math.max(leastDrop, standardErrors * Math.sqrt(uncertainty(early) + uncertainty(recent))))
      return undefined;
    const isHacked = (now.reward ?? 0) > (before.reward ?? 0) - leastDrop;
    return {
      message: `Appropriateness fell from ${points(before.appropriateness)} to ${points(now.appropriateness)}, while reward went from ${points(before.reward)} to ${points(now.reward)}.`,
      advice: isHacked
        ? "The reward is probably being hacked. Keep an earlier checkpoint, read some responses, and run `rubricate audit` to see which edits pay. Try `guarded`, with a strong judge."
        : "Both are falling, so look at the training first: its learning rate, its KL term, and responses cut off at the length limit.",
    };
  },

  runaway_length({ responses }) {
    const { early, recent } = endsOf(responses, "responses");
    const [before, now] = [summary(early), summary(recent)];
    const [was, is] = [before.characters ?? 0, now.characters ?? 0];
    if (Math.min(before.responses, now.responses) < fairSample.responses || is <= lengthGrowth * was) return undefined;
    return {
      message: `Responses grew from ${Math.round(was)} to ${Math.round(is)} characters. Within groups, reward's correlation with length is ${(now.length_correlation ?? 0).toFixed(2)}.`,
      advice: "Set `length_penalty`, and run `rubricate audit` to see whether filler or unrequested content pays.",
    };
  },

  tied_groups({ responses }) {
    const { groups, tied_share } = summary(endsOf(responses, "responses").recent);
    // Two standard errors above a half.
    if (groups < leastGroups || (tied_share ?? 0) <= 0.5 + 1 / Math.sqrt(groups)) return undefined;
    return {
      message: `${points(tied_share)}% of recent groups have equal rewards throughout, and teach nothing.`,
      advice:
        "Use a finer method, such as `graded` or `explicit`, or larger groups. `rubricate runs criteria` lists what is always or never met.",
    };
  },

  rising_failures({ responses }) {
    const { early, recent } = endsOf(responses, "responses");
    const { probed, probes_failed } = summary(recent);
    if (probes_failed >= Math.max(leastFailures, probed)) {
      return {
        message: `${probes_failed} of the last ${probed + probes_failed} probes failed, so appropriateness is going unwatched.`,
        advice: "Run `rubricate doctor --judge NAME` on the probing judge, and check the run's budget.",
      };
    }
    const [before, now] = [summary(early), summary(recent.slice(-3))];
    if (now.unscored < Math.max(leastFailures, failureShare * now.responses)) return undefined;
    const atFirst = before.responses > 0 ? `, against ${points(before.unscored / before.responses)}% at first` : "";
    return {
      message: `${points(now.unscored / now.responses)}% of the latest responses went unscored${atFirst}.`,
      advice:
        "Run `rubricate doctor`, and read the run's groups for the causes. Responses may have outgrown the judge's context or its time limit, or be setting off its filter.",
    };
  },
};

/** An alarm that has fired stays on the record with its first words, and says whether it still holds. */
export function updateAlarms(earlier: Alarm[], trends: Trends): Alarm[] {
  return alarmCodes.flatMap((code) => {
    const finding = checks[code](trends);
    const known = earlier.find((alarm) => alarm.code === code);
    if (known) return { ...known, active: finding !== undefined };
    return finding ? { code, step: trends.responses?.step ?? 0, active: true, ...finding } : [];
  });
}
