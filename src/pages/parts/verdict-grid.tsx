import type { Child } from "hono/jsx";
import { isCharge } from "../../core/scoring/charges.ts";
import type { Plan } from "../../core/scoring/plan.ts";
import type { Verdict } from "../../core/scoring/verdict.ts";
import { explain, explainCredit, type Rewarded } from "./arithmetic.ts";
import { Tag, Text } from "./basics.tsx";
import { missing, plain } from "./format.ts";
import { VetoTag, Weight } from "./rubric.tsx";
import { Scroller } from "./table.tsx";
import { type GridRow, rowsOf, valueOn, verdictsOn } from "./verdict-rows.ts";

export interface GridColumn extends Omit<Rewarded, "reward"> {
  heading: Child;
  reward: number | null;
  /** Why it went unscored. */
  failure?: string;
}

function wordsFor({ on, isFault, isVeto }: GridRow): [good: string, bad: string] {
  if (on === "dimension") return ["passed", "failed"];
  if (isCharge(on)) return ["no", "yes"];
  if (isVeto) return ["kept", "broken"];
  return isFault ? ["avoided", "did it"] : ["met", "missed"];
}

/** The colour follows the effect on the reward, so a penalty that is met shows as bad. */
function VerdictTag({ row, value }: { row: GridRow; value: number }) {
  const { min, max } = row.scale ?? { min: 0, max: 1 };
  const isGood = value === (row.isFault ? min : max);
  const isWhole = value === min || value === max;
  const isBad = !isGood && (isWhole || isCharge(row.on));
  const word = row.scale || !isWhole ? `${plain(value)} of ${max}` : wordsFor(row)[isGood ? 0 : 1];
  return (
    <Tag tone={isGood ? "good" : isBad ? "bad" : "warn"}>
      <span aria-hidden="true">{isGood ? "✓" : isBad ? "✕" : "◐"}</span> {word}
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

function Sum({ plan, column: { reward, failure, ...rest } }: { plan: Plan; column: GridColumn }) {
  if (reward !== null) {
    const credit = explainCredit(plan, { reward, ...rest });
    return (
      <td class="sum">
        {explain(plan, { reward, ...rest })}
        {credit && <Text>{credit}</Text>}
      </td>
    );
  }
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
                    {row.text} {row.isVeto && <VetoTag />}{" "}
                    {row.on === "dimension" && plan.method === "guarded" && <Tag>dimension</Tag>}{" "}
                    {differs(row) && <span class="differs-mark">differs</span>}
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
