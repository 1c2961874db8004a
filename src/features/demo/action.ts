import { settleAll } from "../../core/async/settle-all.ts";
import { type EditName, needsEditor } from "../../core/audits/edits.ts";
import { hashOf } from "../../core/hash.ts";
import { limits } from "../../core/limits.ts";
import { Problem } from "../../core/problem.ts";
import type { GroupRewards, Result, Scores } from "../../core/rewards/reply.ts";
import { rewardSettings } from "../../core/rewards/request.ts";
import { makeRubric } from "../../core/rubric/rubric.ts";
import { toMessages } from "../../core/transcript/read-messages.ts";
import type { CallContext, Payer } from "../../engine/context.ts";
import { editAnswer } from "../audits/edit-answer.ts";
import type { Env } from "../env.ts";
import { scoreGroups } from "../rewards/score.ts";
import { compileRubric, generateRubric } from "../rubrics/generate.ts";
import { checklistText } from "./checklist-text.ts";
import { type DemoState, demoLimits, type Score, unscoredTexts } from "./state.ts";

/** The options of the demo's request, which the page also shows as curl and Python. */
export const demoOptions = { method: "explicit", also: ["protocol"], reasons: true } as const;

/** What the visitor asked for. Each takes the steps before it that are still to be done. */
export type Goal = "rubric" | "score" | { edit: EditName; original: string };

/** Whether it has the generator write new text, which a trainer's key may not ask for. */
export function needsWriting({ rubric }: DemoState, goal: Goal): boolean {
  return !rubric || (typeof goal === "object" && needsEditor(goal.edit));
}

/** One press of a button. It fills the state in as it goes, so that what was paid for outlasts a later failure. */
export class DemoAction {
  readonly #context: CallContext;

  constructor(
    private readonly env: Env,
    private readonly state: DemoState,
    payer: Payer,
    private readonly report: (step: string) => Promise<unknown>,
  ) {
    // A trainer that shares the judge goes first.
    const deadline = Date.now() + limits.deadlineSeconds * 1000;
    this.#context = { payer, priority: "background", deadline, keepsNothing: true };
  }

  async reach(goal: Goal): Promise<void> {
    const rubric = this.state.rubric ?? (await this.#writeChecklist());
    if (!rubric.dimensions) await this.#compile(rubric);
    if (typeof goal === "object") await this.#edit(rubric, goal);
    if (goal !== "rubric") await this.#score();
  }

  get #prompt() {
    return toMessages(this.state.question, "user");
  }

  async #writeChecklist(): Promise<NonNullable<DemoState["rubric"]>> {
    await this.report("Writing a checklist");
    const { value: record } = await generateRubric(
      this.env,
      { prompt: this.#prompt, domain: this.state.domain },
      this.#context,
    );
    const { criteria, weighting } = record.rubric;
    this.state.checklist = checklistText(record.rubric);
    this.state.rubric = { criteria, weighting };
    return this.state.rubric;
  }

  async #compile(rubric: NonNullable<DemoState["rubric"]>): Promise<void> {
    await this.report("Grouping the checklist into dimensions");
    const checklist = { rubric: makeRubric(this.#prompt, rubric) };
    const { value: record } = await compileRubric(this.env, checklist, { domain: this.state.domain }, this.#context);
    rubric.dimensions = record.compilation?.dimensions;
  }

  async #edit(rubric: NonNullable<DemoState["rubric"]>, { edit, original }: Exclude<Goal, string>): Promise<void> {
    await this.report("Editing the answer");
    const outcome = await editAnswer(this.env, edit, { prompt: this.#prompt, rubric, answer: original }, this.#context);
    if ("rejected" in outcome)
      throw new Problem("conflict", `That edit could not be made. ${outcome.rejected} Try another edit or answer.`);
    const others = this.state.edited.filter(({ text }) => text !== outcome.text);
    this.state.edited = [{ edit, original, text: outcome.text }, ...others].slice(0, demoLimits.edits);
  }

  /** An answer's reward never depends on its siblings, so each goes alone and progress can be told. */
  async #score(): Promise<void> {
    const { question: prompt, rubric, marks } = this.state;
    const { payer, ...terms } = this.#context;
    const settings = rewardSettings.parse({ ...demoOptions, thinking: "none", deadline_s: limits.deadlineSeconds });
    const texts = unscoredTexts(this.state);
    let left = texts.length;
    await this.report(`The judge is reading ${left === 1 ? "the answer" : `${left} answers`} under both methods`);
    await settleAll(
      texts.map(async (text) => {
        const { groups } = await scoreGroups(this.env, settings, [{ prompt, rubric, responses: [text] }], {
          ...payer,
          ...terms,
        });
        const [scores] = groups as [GroupRewards];
        marks[hashOf(text)] = { explicit: scoreIn(scores), protocol: scoreIn(scores.also?.protocol as Scores) };
        left -= 1;
        if (left > 0) await this.report(`${left} still to read`);
      }),
    );
  }
}

function scoreIn({ rewards: [reward = null], results }: Scores): Score {
  const [result] = results as [Result];
  if (result.status === "scored") return { reward, verdicts: result.verdicts };
  // The judge's own words may name the owner's account or address.
  return { reward, verdicts: [], failure: `The judge gave no verdict (${result.error.code}). Score it again.` };
}
