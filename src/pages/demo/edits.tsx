import { type EditName, edits } from "../../core/audits/edits.ts";
import { type DemoState, demoMethods, type Edited, scoresOf } from "../../features/demo/state.ts";
import { Tag } from "../parts/basics.tsx";
import { ChangedText } from "../parts/changed-text.tsx";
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
  return <Tag tone="good">✓ {gain < 0 ? "charges for it" : "pays nothing"}</Tag>;
}

export function EditOutcome({ state, edited }: { state: DemoState; edited: Edited }) {
  return (
    <article class="card outcome">
      <div class="stack tight">
        <h3>
          {editLabels[edited.edit]} <span class="muted">on {nameOf(state, edited.original)}</span>
        </h3>
        <ChangedText before={edited.original} after={edited.text} />
      </div>
      <div class="payments">
        {demoMethods.map((method, index) => {
          const [before, after] = [edited.original, edited.text].map((text) => scoresOf(state, text)?.[method].reward);
          return (
            <Payment method={method} series={index} before={before} after={after}>
              <Ruling gain={gainOf({ before, after })} />
            </Payment>
          );
        })}
      </div>
    </article>
  );
}
