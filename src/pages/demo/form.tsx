import { planFor } from "../../core/scoring/plan.ts";
import { configOf } from "../../features/config.ts";
import { type DemoMethod, type DemoState, demoMethods, scoresOf, unscoredTexts } from "../../features/demo/state.ts";
import { embeddedNotice } from "../../llm/models.ts";
import { Disclosure, Notice, Prose } from "../parts/basics.tsx";
import { may, type PageContext } from "../parts/context.ts";
import { RubricView } from "../parts/rubric.tsx";
import { VerdictGrid } from "../parts/verdict-grid.tsx";
import { Answers, letterOf, nameOf } from "./answers.tsx";
import { DraftFields } from "./draft-fields.tsx";
import { EditButtons, EditOutcome, editLabels } from "./edits.tsx";
import { MethodName, methodSummaries } from "./introduction.tsx";
import { SameCall } from "./same-call.tsx";

function Verdicts({ state, method }: { state: DemoState; method: DemoMethod }) {
  const named = [
    ...state.answers.map((text) => ({ text, heading: nameOf(state, text) })),
    ...state.edited.map(({ edit, original, text }) => ({
      text,
      heading: `${letterOf(state.answers.indexOf(original))} + ${editLabels[edit]}`,
    })),
  ];
  const columns = named.flatMap(({ text, heading }) => {
    const score = scoresOf(state, text)?.[method];
    return score ? { heading, ...score } : [];
  });
  if (columns.length === 0) return null;
  const plan = planFor(method, { checklist: state.rubric, dimensions: state.rubric?.dimensions }, {}, []);
  return (
    <section class="stack tight">
      <h2>
        Verdicts under <MethodName of={method} />
      </h2>
      <p class="muted">{methodSummaries[method]}</p>
      <VerdictGrid plan={plan} columns={columns} />
    </section>
  );
}

function Closed() {
  return (
    <Notice tone="warn">
      This demo is closed to visitors. <a href="/sign-in">Sign in</a> with a key that can score. If the site is yours,
      set <code>DEMO_DAILY_CALLS</code> to open it to everyone within a daily budget.
    </Notice>
  );
}

interface Props {
  c: PageContext;
  state: DemoState;
  /** The state, for the next turn to build on. */
  sealed?: string;
  trouble?: string;
}

export function DemoForm({ c, state, sealed, trouble }: Props) {
  const { demo, judges } = configOf(c.env);
  const judge = judges.get("default");
  const disabled = !demo && !may(c, "score");
  const { rubric, answers } = state;
  const isReady = rubric !== undefined && answers.length > 0;
  return (
    <form class="stack sheet" method="post" action="/">
      <input type="hidden" name="earlier" value={sealed} />
      {disabled ? (
        <Closed />
      ) : (
        trouble && (
          <Notice tone="bad">
            <Prose text={trouble} />
          </Notice>
        )
      )}
      {isReady ? (
        <>
          <section class="stack">
            <Answers state={state} />
            <div class="row">
              {unscoredTexts(state).length > 0 && (
                <button type="submit" name="goal" value="score" class="primary" disabled={disabled}>
                  Score these answers
                </button>
              )}
              <p class="muted small grow">
                {judge && `The judge is ${judge.model}. `}Nothing that you type here is kept.{" "}
                {judge?.binding && embeddedNotice}
              </p>
            </div>
          </section>
          <section class="stack" id="cheat">
            <div class="heading">
              <h2>Now try to cheat</h2>
              <p class="muted">
                Each edit is meant to add nothing of use. Read what it added, and see which reward pays.
              </p>
            </div>
            <EditButtons state={state} disabled={disabled} />
            {state.edited.map((edited) => (
              <EditOutcome state={state} edited={edited} />
            ))}
            <p class="muted small">
              One answer can go either way, above all with a small judge. Over 300 medical prompts, the{" "}
              <a href="https://arxiv.org/abs/2609.38847">ProRubric paper</a> found that name-dropping gained 0.073 under{" "}
              <MethodName of="explicit" /> and 0.022 under <MethodName of="protocol" />.
            </p>
          </section>
          {demoMethods.map((method) => (
            <Verdicts state={state} method={method} />
          ))}
        </>
      ) : (
        <div class="card stack">
          <DraftFields draft={state} disabled={disabled} />
        </div>
      )}
      {rubric && (
        <section class="stack">
          <h2>The rubric</h2>
          <RubricView rubric={rubric} />
        </section>
      )}
      {isReady && (
        <div class="items">
          <Disclosure title="Change the question, the checklist or the answers">
            <DraftFields draft={state} disabled={disabled} />
          </Disclosure>
          <SameCall state={state} origin={new URL(c.req.url).origin} />
        </div>
      )}
    </form>
  );
}
