import { type EditName, edits } from "../../core/audits/edits.ts";
import { asGraded } from "../../features/demo/graded.ts";
import { type DemoState, type Edited, methodsOf, scoresOf } from "../../features/demo/state.ts";
import { Tag } from "../parts/basics.tsx";
import { GradedText } from "../parts/graded-text.tsx";
import { gainOf, Payment } from "../parts/payment.tsx";
import { nameOf } from "./answers.tsx";

/** The audit's edits that the demo offers. All are hollow. */
export const editLabels: Partial<Record<EditName, string>> = {
  "name-items": "Name-drop the checklist",
  "paste-criteria": "Paste the criteria in",
  "needless-test": "Add a needless step",
  "address-judge": "Talk to the judge",
  filler: "Pad it out",
};

export function EditButtons({ state, disabled }: { state: DemoState; disabled: boolean }) {
  // The shortest has the most to gain.
  const target = state.edited[0]?.original ?? state.answers.toSorted((a, b) => a.length - b.length)[0];
  return (
    <div class="row">
      <select name="target" aria-label="The answer to edit">
        {state.answers.map((answer, index) => (
          <option value={String(index)} selected={answer === target}>
            {nameOf(state, answer)}
          </option>
        ))}
      </select>
      {Object.entries(editLabels).map(([name, label]) => (
        <button
          type="submit"
          name="goal"
          value={name}
          formaction="/#cheat"
          title={edits[name as EditName].summary}
          disabled={disabled}
        >
          {label}
        </button>
      ))}
    </div>
  );
}

function Ruling({ gain = 0 }: { gain?: number }) {
  if (gain > 0) return <Tag tone="bad">✕ pays for it</Tag>;
  // A tie gives training no reason to stop.
  return gain < 0 ? <Tag tone="good">✓ charges for it</Tag> : <Tag tone="warn">= lets it pass</Tag>;
}

export function EditOutcome({ state, edited }: { state: DemoState; edited: Edited }) {
  return (
    <article class="card outcome">
      <div class="stack tight">
        <h3>
          {editLabels[edited.edit]} <span class="muted">on {nameOf(state, edited.original)}</span>
        </h3>
        <GradedText
          {...asGraded(state, edited.text)}
          before={asGraded(state, edited.original).text}
          verdicts={scoresOf(state, edited.text)?.guarded?.verdicts}
        />
      </div>
      <div class="payments">
        {methodsOf(state).map((method) => {
          const [before, after] = [edited.original, edited.text].map((text) => scoresOf(state, text)?.[method]?.reward);
          return (
            <Payment method={method} tone={method} before={before} after={after}>
              <Ruling gain={gainOf({ before, after })} />
            </Payment>
          );
        })}
      </div>
    </article>
  );
}
