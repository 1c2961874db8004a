import { type DemoState, demoMethods, exampleOf, marksOf } from "../../features/demo/sheet.ts";
import { Tag, Text } from "../parts/basics.tsx";
import { fixed } from "../parts/format.ts";
import { MethodName } from "./introduction.tsx";

export const letterOf = (index: number): string => String.fromCharCode(65 + index);

/** Its letter, and its name if it is still an example's. */
export function nameOf(sheet: DemoState, answer: string): string {
  const [name] = Object.entries(exampleOf(sheet)?.answers ?? {}).find(([, text]) => text === answer) ?? [];
  const letter = letterOf(sheet.answers.indexOf(answer));
  return name ? `${letter} · ${name}` : `Answer ${letter}`;
}

export function Answers({ sheet }: { sheet: DemoState }) {
  return (
    <>
      <div>
        <h2 class="question text" dir="auto">
          {sheet.question}
        </h2>
        <p class="muted small">{exampleOf(sheet)?.caution}</p>
      </div>{" "}
      <div class="answers">
        {sheet.answers.map((answer) => {
          const marks = marksOf(sheet, answer);
          return (
            <article class="card answer">
              <h3>{nameOf(sheet, answer)}</h3>
              <Text>{answer}</Text>
              {marks && (
                <div class="rewards">
                  {demoMethods.map((method) => {
                    const { reward } = marks[method];
                    return (
                      <p class={method}>
                        <MethodName of={method} />
                        {reward === null ? (
                          <Tag tone="warn">unscored</Tag>
                        ) : (
                          <>
                            <progress value={reward} aria-hidden="true" />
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
