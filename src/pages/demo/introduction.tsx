import { examples } from "../../features/demo/examples.ts";
import { type DemoMethod, type DemoState, exampleOf } from "../../features/demo/state.ts";

export const methodSummaries: Record<DemoMethod, string> = {
  guarded: "The default. Gives credit for the rubric, then charges for waste, falsehood and text aimed at a grader.",
  explicit: "Ticks each item of a checklist and adds up the weights. A passing mention can earn a tick.",
  protocol: "Groups the same items into a few dimensions. Each passes or fails whole, and says what voids it.",
};

export function MethodName({ of }: { of: DemoMethod }) {
  return <span class={`method ${of}`}>{of}</span>;
}

/** `brief` leaves room for results, once a visitor has begun. */
export function Introduction({ state, brief }: { state: DemoState; brief?: boolean }) {
  const current = exampleOf(state);
  return (
    <>
      <div class={brief ? "hero brief" : "hero"}>
        <div class="heading">
          <h1>
            What does your reward <em>really</em> pay for?
          </h1>
          {!brief && (
            <p class="lead">
              A model in training learns whatever is paid for. Score the same answers against one rubric in three ways,
              then try to cheat.
            </p>
          )}
        </div>
        {!brief && (
          <dl class="stack">
            {Object.entries(methodSummaries).map(([method, summary]) => (
              <div>
                <dt>
                  <MethodName of={method as DemoMethod} />
                </dt>
                <dd>{summary}</dd>
              </div>
            ))}
          </dl>
        )}
      </div>
      <nav class="tabs" aria-label="Examples">
        {Object.entries(examples).map(([name, example]) => (
          <a href={`/?example=${name}`} aria-current={example === current ? "true" : undefined}>
            {example.title}
          </a>
        ))}
        <a href="/?example=none" aria-current={current ? undefined : "true"}>
          Your own question
        </a>
      </nav>
    </>
  );
}
