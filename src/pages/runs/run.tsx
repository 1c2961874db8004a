import type { z } from "zod";
import { api } from "../../api/routes.ts";
import type { Alarm, constantsSchema, Step } from "../../core/runs/monitor.ts";
import { measures, type RunRecord } from "../../core/runs/run.ts";
import { Empty, Figures, Heading, Notice, Prose, Tag } from "../parts/basics.tsx";
import { callApi, type PageContext } from "../parts/context.ts";
import { compact, count, counted, day, fixed, missing, percent, signed } from "../parts/format.ts";
import { page } from "../parts/layout.tsx";
import { Table } from "../parts/table.tsx";
import { usageFigures } from "../parts/usage-figures.ts";
import { type History, RunCharts } from "./charts.tsx";
import { Swatch } from "./line-chart.tsx";

/** With the run itself, as many as there are colours. */
const mostOverlaid = 5;
const stepsListed = 10;
const constantsListed = 20;

const alarmTitles: Record<Alarm["code"], string> = {
  appropriateness_falling: "Appropriateness is falling",
  runaway_length: "Length is running away",
  tied_groups: "Most groups are tied",
  rising_failures: "Failures are rising",
};

export const runPath = (name: string): string => `/runs/${encodeURIComponent(name)}`;

export function scorerInWords({ scorers }: Pick<RunRecord, "scorers">): string {
  const settings = scorers.at(-1)?.settings;
  return settings ? `Scored under ${settings.method} by ${settings.judge}` : "Not started";
}

async function historyOf(c: PageContext, name: string, start = 0): Promise<History> {
  const { steps, alarms, next } = await callApi(c, api.getSteps, { id: name, query: { start } });
  return { name, alarms, steps: next === null ? steps : steps.concat((await historyOf(c, name, next)).steps) };
}

function AlarmNotice({ alarm, run }: { alarm: Alarm; run: string }) {
  return (
    <Notice tone={alarm.active ? "warn" : "plain"}>
      <p>
        <strong>{alarmTitles[alarm.code]}</strong> in {run}, from{" "}
        <a href={`${runPath(run)}/groups?step=${alarm.step}`}>step {count(alarm.step)}</a>. {alarm.message}{" "}
        {!alarm.active && <Tag>no longer holds</Tag>}
      </p>
      <p class="muted">
        <Prose text={alarm.advice} />
      </p>
    </Notice>
  );
}

function Overlay({ shown, all }: { shown: string[]; all: string[] }) {
  const others = all.filter((name) => !shown.includes(name));
  const without = (name: string) =>
    new URLSearchParams(
      shown
        .slice(1)
        .filter((each) => each !== name)
        .map((each): [string, string] => ["with", each]),
    );
  return (
    <form class="row legend">
      {shown.map((name, index) => (
        <span class="check">
          <Swatch series={index} /> <strong>{name}</strong>
          {index > 0 && (
            <>
              <input type="hidden" name="with" value={name} />
              <a class="small" href={`?${without(name)}`} aria-label={`Remove ${name}`}>
                Remove
              </a>
            </>
          )}
        </span>
      ))}
      {others.length > 0 && shown.length <= mostOverlaid && (
        <span class="row">
          <select name="with" aria-label="Another run">
            {others.map((name) => (
              <option>{name}</option>
            ))}
          </select>
          <button type="submit">Overlay</button>
        </span>
      )}
    </form>
  );
}

function StepTable({ name, steps }: History) {
  const every = Math.ceil(steps.length / stepsListed);
  const listed = steps.filter((_, index) => index % every === 0 || index === steps.length - 1);
  return (
    <Table
      label="Some of the steps"
      rows={listed}
      text={{
        Groups: ({ step, by_count }) => (
          <a href={`${runPath(name)}/groups?step=${step}`}>{`${by_count ? "Window" : "Step"} ${count(step)}`}</a>
        ),
      }}
      numbers={{
        Scored: ({ responses, unscored }) => `${count(responses - unscored)} of ${count(responses)}`,
        Reward: ({ reward }) => fixed(reward, 3),
        Appropriateness: ({ appropriateness }) => fixed(appropriateness, 3),
        Characters: ({ characters }) => (characters === null ? missing : count(characters)),
        "Reward against length": ({ length_correlation }) => signed(length_correlation),
        Tied: ({ tied_share }) => percent(tied_share),
        "From the cache": ({ cache_hit_share }: Step) => percent(cache_hit_share),
      }}
    />
  );
}

function Constants({ items, always, never, examples }: z.infer<typeof constantsSchema>) {
  if (examples.length === 0) return null;
  return (
    <>
      <h2>What teaches nothing</h2>
      <p class="muted">
        Of {counted(items, "criterion or dimension", "criteria or dimensions")}, every response met {count(always)} and
        none met {count(never)}.
      </p>
      <Table
        label="Criteria always or never met"
        rows={examples.slice(0, constantsListed)}
        text={{
          "Criterion or dimension": ({ text, is_penalty }) => [text, " ", is_penalty && <Tag>penalty</Tag>],
          Met: ({ met }) => met,
        }}
        numbers={{ Responses: ({ responses }) => count(responses) }}
      />
    </>
  );
}

export async function runPage(c: PageContext): Promise<Response> {
  const name = c.req.param("name") ?? "";
  const overlaid = [...new Set(c.req.queries("with"))].filter((each) => each !== name).slice(0, mostOverlaid);
  const [run, { runs }, constants, own, ...others] = await Promise.all([
    callApi(c, api.getRun, { id: name }),
    callApi(c, api.listRuns),
    callApi(c, api.getRunCriteria, { id: name }),
    historyOf(c, name),
    ...overlaid.map((each) => historyOf(c, each)),
  ]);
  const caps = measures.flatMap((measure) => {
    const cap = run.budget?.[measure];
    return cap === undefined
      ? []
      : [[`Budget: ${measure}`, `${compact(run.charged?.[measure] ?? 0)} of ${compact(cap)}`]];
  });
  return page(
    c,
    name,
    <>
      <Heading above={<a href="/runs">Runs</a>} title={name}>
        {scorerInWords(run)}. {counted(own.steps.length, "step")} since {day(run.created_at)}.{" "}
        {run.scorers.length > 1 && <Tag tone="warn">its scorer has changed</Tag>}
      </Heading>
      {[own, ...others].map(({ name, alarms }) => alarms.map((alarm) => <AlarmNotice alarm={alarm} run={name} />))}
      {own.steps.length === 0 ? (
        <Empty>
          No steps yet. Have your trainer ask for rewards with <code>run={name}</code>, and come back.
        </Empty>
      ) : (
        <>
          <Overlay shown={[name, ...overlaid]} all={runs.map((each) => each.name)} />
          <RunCharts runs={[own, ...others]} />
          <h2>{own.steps.length > stepsListed ? "Some of the steps" : "Steps"}</h2>
          <StepTable {...own} />
        </>
      )}
      <Constants {...constants} />
      <h2>What it took</h2>
      <Figures of={{ ...usageFigures(run.usage), ...Object.fromEntries(caps) }} />
    </>,
  );
}
