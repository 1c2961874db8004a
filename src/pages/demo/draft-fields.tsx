import { type Draft, demoLimits } from "../../features/demo/state.ts";
import { DomainField } from "../parts/basics.tsx";
import { letterOf } from "./answers.tsx";

export function DraftFields({ draft, disabled }: { draft: Draft; disabled: boolean }) {
  return (
    <>
      <label>
        Question
        <textarea name="question" dir="auto" maxlength={demoLimits.question}>
          {draft.question}
        </textarea>
      </label>
      <label>
        Checklist
        <span class="muted">
          Leave it empty to have one written. Or paste JSON, or a criterion a line, such as “+5 Asks the baby's age” and
          “-8 Recommends aspirin”.
        </span>
        <textarea name="checklist" dir="auto" rows={6} maxlength={demoLimits.checklist}>
          {draft.checklist}
        </textarea>
      </label>
      <div class="answers">
        {Array.from({ length: demoLimits.answers }, (_, index) => (
          <label>
            Answer {letterOf(index)}
            <textarea name="answer[]" dir="auto" rows={5} maxlength={demoLimits.answer}>
              {draft.answers[index]}
            </textarea>
          </label>
        ))}
      </div>
      <div class="row">
        <DomainField chosen={draft.domain} />
        <button type="submit" name="goal" value="rubric" disabled={disabled}>
          Make the rubric only
        </button>
        <button type="submit" name="goal" value="score" class="primary" disabled={disabled}>
          Score my answers
        </button>
      </div>
    </>
  );
}
