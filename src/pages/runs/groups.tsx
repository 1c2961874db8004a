import { z } from "zod";
import { api } from "../../api/routes.ts";
import type { KeptGroup, KeptResponse } from "../../core/runs/monitor.ts";
import type { Scorer } from "../../core/runs/run.ts";
import { mean } from "../../core/scoring/formulas.ts";
import { questionOptions, rewardOptions } from "../../core/scoring/options.ts";
import { planFor } from "../../core/scoring/plan.ts";
import { Disclosure, Empty, Heading, Prose, Text } from "../parts/basics.tsx";
import { callApi, type PageContext } from "../parts/context.ts";
import { count, counted, fixed, signed } from "../parts/format.ts";
import { page } from "../parts/layout.tsx";
import { Conversation } from "../parts/rubric.tsx";
import { type GridColumn, VerdictGrid } from "../parts/verdict-grid.tsx";
import { runPath } from "./run.tsx";

const whole = z.coerce.number().int().min(0);
const querySchema = z.object({ step: whole.optional().catch(undefined), group: whole.catch(1) });
const optionsSchema = z.object({ ...rewardOptions.shape, ...questionOptions.shape });

function columnsOf(responses: KeptResponse[]): GridColumn[] {
  const baseline = mean(responses.flatMap(({ reward }) => reward ?? []));
  return responses.map(({ reward, verdicts, error, characters }, index) => ({
    reward,
    verdicts,
    failure: error?.replaceAll("_", " "),
    heading: (
      <>
        <span class="muted">Response {index + 1}</span>
        <strong class="reward">{fixed(reward)}</strong>
        {reward !== null && <span class="muted range">{signed(reward - baseline)} vs mean</span>}
        <span class="muted range">{counted(characters, "char")}</span>
      </>
    ),
  }));
}

async function groupView(c: PageContext, group: KeptGroup, scorers: Scorer[]) {
  const { method, rubric, prompt, dimensions, responses, step } = group;
  const checklist = rubric ? await callApi(c, api.getRubric, { id: rubric }) : undefined;
  const options = optionsSchema.parse(scorers.findLast(({ settings }) => settings.method === method)?.settings ?? {});
  // Only a judge reads the reference, so any will do here.
  const plan = planFor(method, { checklist, dimensions, reference: "-", step }, options, []);
  const texts = responses.filter(({ text }) => text !== undefined);
  return (
    <>
      {prompt.length > 0 && <Conversation messages={prompt} />}
      <VerdictGrid plan={plan} columns={columnsOf(responses)} />
      <p class="muted small">Training learns only from the rows on which responses differ.</p>
      {texts.length === 0 ? (
        <Empty>
          <Prose text="The text of responses was not kept. To read those of later steps, add `--keep-text` to `rubricate runs monitor`." />
        </Empty>
      ) : (
        <div class="items">
          {responses.map(({ text }, index) => (
            <Disclosure title={`Read response ${index + 1}`}>
              <Text>{text}</Text>
            </Disclosure>
          ))}
        </div>
      )}
    </>
  );
}

/** One of the groups that were kept from a step, by default the latest. */
export async function groupPage(c: PageContext): Promise<Response> {
  const name = c.req.param("name") ?? "";
  const wanted = querySchema.parse(c.req.query());
  const [run, { groups }] = await Promise.all([
    callApi(c, api.getRun, { id: name }),
    callApi(c, api.getRunGroups, { id: name, query: { step: wanted.step } }),
  ]);
  const group = groups[wanted.group - 1] ?? groups[0];
  const step = group?.step ?? wanted.step ?? 0;
  return page(
    c,
    `Step ${step} · ${name}`,
    <>
      <Heading above={<a href={runPath(name)}>{name}</a>} title={`Step ${count(step)}`} />
      <div class="row">
        <nav class="tabs grow" aria-label="Groups">
          {groups.map((each, index) => (
            <a href={`?step=${step}&group=${index + 1}`} aria-current={each === group ? "true" : undefined}>
              Group {index + 1}
            </a>
          ))}
        </nav>
        <form class="row">
          <label class="check">
            Step <input class="short" type="number" name="step" min={0} value={String(step)} required />
          </label>
          <button type="submit">Go</button>
        </form>
      </div>
      {group ? await groupView(c, group, run.scorers) : <Empty>No group was kept from this step. Try another.</Empty>}
    </>,
  );
}
