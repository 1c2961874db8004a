import { type EditName, edits } from "../../core/audits/edits.ts";
import { type DemoState, demoMethods, type Edited, marksOf } from "../../features/demo/sheet.ts";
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

export function EditButtons({ sheet, disabled }: { sheet: DemoState; disabled: boolean }) {
  // The shortest has the most to gain.
  const target = sheet.edited[0]?.original ?? sheet.answers.toSorted((a, b) => a.length - b.length)[0];
  return (
    <div class="row">
      <select name="target" aria-label="The answer to edit">
        {sheet.answers.map((answer, index) => (
          <option value={String(index)} selected={answer === target}>
            {nameOf(sheet, answer)}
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

export function EditOutcome({ sheet, edited }: { sheet: DemoState; edited: Edited }) {
  return (
    <article class="card outcome">
      <div class="stack tight">
        <h3>
          {editLabels[edited.edit]} <span class="muted">on {nameOf(sheet, edited.original)}</span>
        </h3>
        <ChangedText before={edited.original} after={edited.text} />
      </div>
      <div class="payments">
        {demoMethods.map((method, index) => {
          const [before, after] = [edited.original, edited.text].map((text) => marksOf(sheet, text)?.[method].reward);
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
