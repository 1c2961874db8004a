import { asGraded } from "../../features/demo/graded.ts";
import { type DemoState, exampleOf, methodsOf, scoresOf } from "../../features/demo/state.ts";
import { Tag, Text } from "../parts/basics.tsx";
import { fixed } from "../parts/format.ts";
import { GradedText } from "../parts/graded-text.tsx";
import { MethodName } from "./introduction.tsx";

export const letterOf = (index: number): string => String.fromCharCode(65 + index);

/** Its letter, and its name if it is still an example's. */
export function nameOf(state: DemoState, answer: string): string {
  const [name] = Object.entries(exampleOf(state)?.answers ?? {}).find(([, text]) => text === answer) ?? [];
  const letter = letterOf(state.answers.indexOf(answer));
  return name ? `${letter} · ${name}` : `Answer ${letter}`;
}

export function Answers({ state }: { state: DemoState }) {
  return (
    <>
      <div>
        <h2 class="question text" dir="auto">
          {state.question}
        </h2>
        <p class="muted small">{exampleOf(state)?.caution}</p>
      </div>{" "}
      <div class="answers">
        {state.answers.map((answer) => {
          const scores = scoresOf(state, answer);
          return (
            <article class="card answer">
              <h3>{nameOf(state, answer)}</h3>
              {scores?.guarded ? (
                <GradedText {...asGraded(state, answer)} verdicts={scores.guarded.verdicts} />
              ) : (
                <Text>{answer}</Text>
              )}
              {scores && (
                <div class="rewards">
                  {methodsOf(state).map((method) => {
                    const { reward = null, vetoed } = scores[method] ?? {};
                    return (
                      <p class={method}>
                        <MethodName of={method} />
                        {reward === null ? (
                          <Tag tone="warn">unscored</Tag>
                        ) : (
                          <>
                            <progress value={Math.max(0, reward)} aria-hidden="true" />
                            {vetoed && <Tag tone="bad">vetoed</Tag>}
                            <strong>{fixed(reward)}</strong>
                          </>
                        )}
                      </p>
                    );
                  })}
                </div>
              )}
            </article>
          );
        })}
      </div>
    </>
  );
}
