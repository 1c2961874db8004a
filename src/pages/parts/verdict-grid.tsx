import type { Child } from "hono/jsx";
import { attainable, mean, subjectOf } from "../../core/scoring/formulas.ts";
import type { Plan } from "../../core/scoring/plan.ts";
import { overallRating } from "../../core/scoring/questions.ts";
import { scoreOf } from "../../core/scoring/score.ts";
import type { Subject, Verdict } from "../../core/scoring/verdict.ts";
import type { Weighed } from "../../core/scoring/weights.ts";
import { Tag, Text } from "./basics.tsx";
import { fixed, missing, plain } from "./format.ts";
import { Weight, weightOf } from "./rubric.tsx";
import { Scroller } from "./table.tsx";

export interface GridColumn {
  heading: Child;
  reward: number | null;
  verdicts: Verdict[];
  /** Why it went unscored. */
  failure?: string;
}

interface GridRow extends Subject {
  text: string;
  /** Negative where a yes is bad. Absent for a rating, which is the whole reward. */
  weight?: number;
}

/** Everything that gets a verdict and counts. */
function rowsOf({ weighed, question }: Plan): GridRow[] {
  const ofCriterion = (each: Weighed): GridRow => ({ ...subjectOf(each), text: each.text, weight: each.weight });
  if (question.items[0]?.on === "overall") return [{ ...overallRating, text: "Overall rating" }];
  if (question.task === "criteria") return weighed.criteria.filter(({ weight }) => weight !== 0).map(ofCriterion);
  return weighed.dimensions.flatMap((dimension) => [
    ...question.items
      .filter(({ index }) => index === dimension.index)
      .map((item) => ({
        ...item,
        text: dimension.name || `Dimension ${item.index + 1}`,
        weight: weightOf(dimension.members),
      })),
    ...dimension.members.filter(({ rule }) => rule).map(ofCriterion),
  ]);
}

/** One for each draw. */
function verdictsOn({ on, index }: Subject, verdicts: Verdict[]): Verdict[] {
  return verdicts.filter((each) => each.on === on && each.index === index);
}

function valueOn(subject: Subject, all: Verdict[]): number | undefined {
  const verdicts = verdictsOn(subject, all);
  return verdicts.length > 0 ? mean(verdicts.map(({ value }) => value)) : undefined;
}

/** The colour follows the effect on the reward, so a penalty that is met shows as bad. */
function VerdictTag({ row: { on, scale, weight = 1 }, value }: { row: GridRow; value: number }) {
  const { min, max } = scale ?? { min: 0, max: 1 };
  const isWhole = value === min || value === max;
  const isGood = value === (weight > 0 ? max : min);
  const [good, bad] =
    on === "dimension" ? ["passed", "failed"] : weight > 0 ? ["met", "missed"] : ["avoided", "did it"];
  const word = scale || !isWhole ? `${plain(value)} of ${max}` : isGood ? good : bad;
  return (
    <Tag tone={isGood ? "good" : isWhole ? "bad" : "warn"}>
      <span aria-hidden="true">{isGood ? "✓" : isWhole ? "✕" : "◐"}</span> {word}
    </Tag>
  );
}

function Cell({ row, verdicts }: { row: GridRow; verdicts: Verdict[] }) {
  const value = valueOn(row, verdicts);
  if (value === undefined) return <td class="muted">{missing}</td>;
  const [{ reason, by }] = verdictsOn(row, verdicts) as [Verdict];
  return (
    <td>
      <VerdictTag row={row} value={value} />
      {(reason || by) && <Text>{reason ?? "By rule."}</Text>}
    </td>
  );
}

/** The sum behind a reward. Each term comes from the method's own formula, applied to that part alone. */
export function arithmeticOf(plan: Plan, verdicts: Verdict[]): string {
  const { weighed } = plan;
  const { reward, unclipped } = scoreOf(plan, verdicts);
  const result = `${fixed(unclipped)}${fixed(unclipped) === fixed(reward) ? "" : `, clipped to ${fixed(reward)}`}`;
  const rating = valueOn(overallRating, verdicts);
  if (rating !== undefined) return `(${plain(rating)} − 1) / 9 = ${result}`;

  const only = (part: Partial<Plan["weighed"]>) =>
    scoreOf({ ...plan, weighed: { ...weighed, ...part } }, verdicts).unclipped;
  const byDimension = weighed.dimensions.length > 0;
  const terms = byDimension
    ? weighed.dimensions.map((dimension) => weightOf(dimension.members) * only({ dimensions: [dimension] }))
    : weighed.criteria.map((criterion) => {
        const size = Math.abs(criterion.weight);
        // Alone, a penalty has nothing to be divided by, so it is scored as a good thing and turned round.
        const present = size && size * only({ criteria: [{ ...criterion, weight: size }] });
        return criterion.weight > 0 ? present : (weighed.avoidingEarns ? size : 0) - present;
      });
  const total = byDimension ? weightOf(weighed.dimensions.flatMap(({ members }) => members)) : attainable(weighed);
  const earned = terms.filter((term) => term !== 0).map(plain);
  const numerator = earned.length > 1 ? `(${earned.join(" + ").replaceAll("+ −", "− ")})` : (earned[0] ?? "0");
  return `${numerator} / ${plain(total)} = ${result}`;
}

/** A run may have changed its options since, and a sum that does not give the recorded reward is not shown. */
function explain(plan: Plan, reward: number, verdicts: Verdict[]): string {
  if (verdicts.length === 0) return "No answer to grade";
  const isWhole = rowsOf(plan).every((row) => valueOn(row, verdicts) !== undefined);
  const rest = isWhole ? scoreOf(plan, verdicts).reward - reward : Number.NaN;
  if (Math.abs(rest) < 1e-4) return arithmeticOf(plan, verdicts);
  if (rest > 0 && plan.weighed.options.length_penalty)
    return `${arithmeticOf(plan, verdicts)}, less ${fixed(rest)} for length`;
  return "Under other options";
}

function Sum({ plan, column: { reward, verdicts, failure } }: { plan: Plan; column: GridColumn }) {
  if (reward !== null) return <td class="sum">{explain(plan, reward, verdicts)}</td>;
  return (
    <td>
      <Tag tone="warn">unscored</Tag>
      <Text>{failure}</Text>
    </td>
  );
}

/** Criteria or dimensions down, responses across. Rows where they differ are marked: those make the advantage. */
export function VerdictGrid({ plan, columns }: { plan: Plan; columns: GridColumn[] }) {
  const differs = (row: GridRow) => new Set(columns.flatMap(({ verdicts }) => valueOn(row, verdicts) ?? [])).size > 1;
  return (
    <Scroller label={`Verdicts under ${plan.method}`}>
      <table class="verdicts">
        <thead>
          <tr>
            <td />
            {columns.map(({ heading }) => (
              <th scope="col">{heading}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          <tr>
            <th scope="row">The sum</th>
            {columns.map((column) => (
              <Sum plan={plan} column={column} />
            ))}
          </tr>
          {rowsOf(plan).map((row) => (
            <tr class={differs(row) ? "differs" : undefined}>
              <th scope="row">
                <div>
                  {row.weight !== undefined && <Weight of={row.weight} />}
                  <Text>
                    {row.text} {differs(row) && <span class="differs-mark">differs</span>}
                  </Text>
                </div>
              </th>
              {columns.map(({ verdicts }) => (
                <Cell row={row} verdicts={verdicts} />
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </Scroller>
  );
}
